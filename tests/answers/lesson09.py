# %% plot_errors | right | semilogy
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | right | the library's plot, and a marker
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ol.plot_curves(train, val, ax, x=degrees).set(yscale="log")
    ax.plot(degrees[np.argmin(val)], min(val), "*", label="best validation")
    return degrees[np.argmin(val)]


# %% plot_errors | right | dots, named in the legend
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.scatter(degrees, train)
    ax.scatter(degrees, val)
    ax.legend(["training", "validation"])
    ax.set_yscale("log")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | nothing drawn on ax
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    plt.semilogy(degrees, train, label="Training error")
    plt.semilogy(degrees, val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | a curve is missing or unlabelled
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val)
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | not plotted against the degrees
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(train, label="Training error")
    ax.semilogy(val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | curves swapped
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, val, label="Training error")
    ax.semilogy(degrees, train, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | fitted to the validation points
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        curve = np.poly1d(np.polyfit(*data.val, degree))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | error axis not logarithmic
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.plot(degrees, train, label="Training error")
    ax.plot(degrees, val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | sum instead of mean
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.sum((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.sum((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val, label="Validation error")
    return degrees[np.argmin(val)]


# %% plot_errors | wrong | position instead of degree
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val, label="Validation error")
    return np.argmin(val)


# %% plot_errors | wrong | chosen by training error
def plot_errors(data, degrees, ax):
    train, val = [], []
    for degree in degrees:
        curve = np.poly1d(np.polyfit(*data.train, degree))
        train.append(np.mean((curve(data.train[0]) - data.train[1]) ** 2))
        val.append(np.mean((curve(data.val[0]) - data.val[1]) ** 2))
    ax.semilogy(degrees, train, label="Training error")
    ax.semilogy(degrees, val, label="Validation error")
    return degrees[np.argmin(train)]


# %% plot_errors | wrong | one curve drawn twice
def plot_errors(data, degrees, ax):
    x, y = data.val
    fits = [np.polyfit(*data.train, degree) for degree in degrees]
    errors = [np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits]
    ax.semilogy(degrees, errors, **ol.TRAINING)
    ax.semilogy(degrees, errors, **ol.VALIDATION)
    return degrees[np.argmin(errors)]


# %% highest_safe_degree | right | the last position under the limit
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[-1]


# %% highest_safe_degree | right | from the top down
def highest_safe_degree(data, max_degree):
    errors = {}
    for degree in range(max_degree, -1, -1):
        if degree < len(data.train[1]):
            curve = np.polynomial.Polynomial.fit(*data.train, degree)
            errors[degree] = np.square(curve(data.val[0]) - data.val[1]).mean()
    return next(d for d in errors if errors[d] / min(errors.values()) <= 2)


# %% highest_safe_degree | wrong | best degree returned
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return errors.argmin()


# %% highest_safe_degree | wrong | lowest safe degree returned
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[0]


# %% highest_safe_degree | wrong | stopped at the first unsafe degree
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    degree = errors.argmin()
    while degree < top and errors[degree + 1] <= 2 * errors.min():
        degree += 1
    return degree


# %% highest_safe_degree | wrong | limit too generous
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors**0.5 <= 2 * errors.min() ** 0.5)[-1]


# %% highest_safe_degree | wrong | highest degree taken for safe
def highest_safe_degree(data, max_degree):
    (x, y), top = data.train, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[-1]


# %% highest_safe_degree | wrong | an unsafe degree returned
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(1, top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[-1]


# %% highest_safe_degree | wrong | a degree at the end not tried
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]) - 1)
    fits = [np.polyfit(*data.train, degree) for degree in range(top)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[-1]


# %% highest_safe_degree | wrong | more coefficients than points
def highest_safe_degree(data, max_degree):
    (x, y), top = data.val, min(max_degree, len(data.train[0]))
    fits = [np.polyfit(*data.train, degree) for degree in range(top + 1)]
    errors = np.array([np.mean((np.polyval(fit, x) - y) ** 2) for fit in fits])
    return np.flatnonzero(errors <= 2 * errors.min())[-1]


# %% train_defended | right | a counter of epochs waited
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | right | a penalty by hand, and a copy of every epoch
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
    losses, copies = [], []
    while len(losses) < epochs:
        penalty = sum(p.square().sum() for p in model.parameters()) * weight_decay / 2
        (cross_entropy(model.train()(X), y) + penalty).backward()
        optimiser.step()
        model.zero_grad(set_to_none=False)
        copies.append(deepcopy(model).eval())
        sets = (X, y), (X_val, y_val)
        losses.append([cross_entropy(copies[-1](a), b).item() for a, b in sets])
        train, val = np.transpose(losses)
        if patience and ol.early_stopping(val, patience).stopped:
            break
    if patience:
        model.load_state_dict(copies[val.argmin()].state_dict())
    return train, val


# %% train_defended | wrong | weights never updated
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | updates not made on the training set
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X_val), y_val)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | trained in eval mode
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | old gradients kept
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | validation measured with dropout on
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | measured before the update
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | weight_decay has no effect
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | not the updates that the task describes
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | training loss not measured like validation
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(loss.item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | training ends too soon
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], waited - 1, deepcopy(model.state_dict())
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | training goes on too long
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if patience and waited > patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | best weights not restored
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, model.state_dict()
        if waited == patience:
            break
    if patience:
        model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | last weights not kept
def train_defended(model, data, epochs, weight_decay, patience):
    X, y, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train, val, best, waited = [], [], np.inf, 0
    for _ in range(epochs):
        model.train()
        optimiser.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimiser.step()
        model.eval()
        train.append(cross_entropy(model(X), y).item())
        val.append(cross_entropy(model(X_val), y_val).item())
        waited += 1
        if val[-1] < best:
            best, waited, kept = val[-1], 0, deepcopy(model.state_dict())
        if waited == patience:
            break
    model.load_state_dict(kept)
    return train, val


# %% train_defended | wrong | stopped on the training loss
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(train_losses) if patience else epoch
        if patience and epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses, val_losses


# %% train_defended | wrong | wrong validation losses
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val, reduction="sum").item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(val_losses) if patience else epoch
        if patience and epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses, val_losses


# %% train_defended | wrong | not one loss of each kind for every epoch
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(val_losses) if patience else epoch
        if patience and epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses[:-1], val_losses


# %% train_defended | wrong | raised an error
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, _, _ = as_tensors(data)
    cross_entropy(y_train, model(X_train)).backward()


# %% patience_costs | right | a table of runs
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, curve[stop.best_epoch]) for curve, stop in stops]
    return np.mean(runs, axis=0)


# %% patience_costs | right | the rule by hand
def patience_costs(curves, patience):
    seen = []
    for curve in curves:
        count = 1
        while count < len(curve) and count - 1 - np.argmin(curve[:count]) < patience:
            count += 1
        seen.append(curve[:count])
    return sum(map(len, seen)) / len(seen), sum(map(min, seen)) / len(seen)


# %% patience_costs | wrong | results in the other order
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, curve[stop.best_epoch]) for curve, stop in stops]
    return np.mean(runs, axis=0)[::-1]


# %% patience_costs | wrong | last epoch's number taken for the count
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch, curve[stop.best_epoch]) for curve, stop in stops]
    return np.mean(runs, axis=0)


# %% patience_costs | wrong | epochs counted past the end
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [
        (stop.best_epoch + patience + 1, curve[stop.best_epoch])
        for curve, stop in stops
    ]
    return np.mean(runs, axis=0)


# %% patience_costs | wrong | the wait not counted
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.best_epoch + 1, curve[stop.best_epoch]) for curve, stop in stops]
    return np.mean(runs, axis=0)


# %% patience_costs | wrong | loss at the stop reported
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, curve[stop.stop_epoch]) for curve, stop in stops]
    return np.mean(runs, axis=0)


# %% patience_costs | wrong | a loss after the stop reported
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, min(curve)) for curve, stop in stops]
    return np.mean(runs, axis=0)


# %% patience_costs | wrong | mean rounded
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, curve[stop.best_epoch]) for curve, stop in stops]
    epochs, loss = np.mean(runs, axis=0)
    return round(epochs), loss


# %% patience_costs | wrong | not the mean over the runs
def patience_costs(curves, patience):
    stops = [(curve, ol.early_stopping(curve, patience)) for curve in curves]
    runs = [(stop.stop_epoch + 1, curve[stop.best_epoch]) for curve, stop in stops]
    return runs[-1]


# %% plot_errors | wrong | highest error chosen
def plot_errors(data, degrees, ax):
    fits = [np.poly1d(np.polyfit(*data.train, degree)) for degree in degrees]
    for (x, y), style in (data.train, ol.TRAINING), (data.val, ol.VALIDATION):
        errors = [np.mean((fit(x) - y) ** 2) for fit in fits]
        ax.semilogy(degrees, errors, **style)
    return degrees[np.argmax(errors)]


# %% train_defended | wrong | stopped on the training loss
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, step_losses, saved = [], [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        loss = cross_entropy(model.train()(X_train), y_train)
        step_losses.append(loss.item())
        loss.backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(step_losses) if patience else epoch
        if patience and epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses, val_losses


# %% train_defended | wrong | training goes on too long
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(val_losses) if patience else epoch
    model.load_state_dict(saved[best])
    return train_losses, val_losses


# %% train_defended | wrong | a number compared with None
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    optimiser = torch.optim.Adam(model.parameters(), 0.01, weight_decay=weight_decay)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(val_losses) if patience else epoch
        if epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses, val_losses


# %% train_defended | wrong | not the updates that the task describes
def train_defended(model, data, epochs, weight_decay, patience):
    X_train, y_train, X_val, y_val = as_tensors(data)
    train_losses, val_losses, saved = [], [], []
    for epoch in range(epochs):
        optimiser = torch.optim.Adam(
            model.parameters(), 0.01, weight_decay=weight_decay
        )
        optimiser.zero_grad()
        cross_entropy(model.train()(X_train), y_train).backward()
        optimiser.step()
        model.eval()
        train_losses.append(cross_entropy(model(X_train), y_train).item())
        val_losses.append(cross_entropy(model(X_val), y_val).item())
        saved.append(deepcopy(model.state_dict()))
        best = np.argmin(val_losses) if patience else epoch
        if patience and epoch - best >= patience:
            break
    model.load_state_dict(saved[best])
    return train_losses, val_losses
