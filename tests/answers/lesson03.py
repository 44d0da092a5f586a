# %% average_loss | right | a weighted average
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.average(losses, weights=sizes)


# %% average_loss | right | all rows at once, and the mode put back
def average_loss(model, loss_fn, batches):
    was_training = model.training
    model.train(False)
    with torch.inference_mode():
        X, y = map(torch.cat, zip(*batches))
        loss = loss_fn(model(X), y)
    model.train(was_training)
    return loss


# %% average_loss | right | the loader's dataset
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.dot(losses, sizes) / len(batches.dataset)


# %% average_loss | wrong | measured in training mode
def average_loss(model, loss_fn, batches):
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.average(losses, weights=sizes)


# %% average_loss | wrong | gradients tracked while measuring
def average_loss(model, loss_fn, batches):
    model.eval()
    losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.average(losses, weights=sizes)


# %% average_loss | wrong | gradients left switched off
def average_loss(model, loss_fn, batches):
    model.eval()
    torch.set_grad_enabled(False)
    losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.average(losses, weights=sizes)


# %% average_loss | wrong | every batch given equal weight
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.mean(losses)


# %% average_loss | wrong | batch losses added up
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return sum(losses)


# %% average_loss | wrong | a mean divided again
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return sum(losses) / sum(sizes)


# %% average_loss | wrong | divided by the number of batches
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.dot(losses, sizes) / len(batches)


# %% average_loss | wrong | only one batch counted
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(model(X), y).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return losses[-1]


# %% average_loss | wrong | outputs and targets swapped
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad():
        losses = [loss_fn(y, model(X)).item() for X, y in batches]
    sizes = [len(y) for _, y in batches]
    return np.average(losses, weights=sizes)


# %% train_and_record | right | clearing after the step
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
            model.zero_grad()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | right | its own measuring, with the batches reversed
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    curves = np.zeros((2, epochs))
    for epoch in range(epochs):
        for X, y in list(train_batches)[::-1]:
            model.train()
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        model.eval()
        for row, batches in enumerate([train_batches, val_batches]):
            X, y = map(torch.cat, zip(*batches))
            curves[row, epoch] = loss_fn(model(X), y).item()
    return curves


# %% train_and_record | wrong | the optimiser never stepped
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | a step with no gradient
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.zero_grad()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | a step with no gradient
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | old gradients not cleared
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | old gradients not cleared
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        optimiser.zero_grad()
        for X, y in train_batches:
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | trained in eval mode
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    model.train()
    train, val = [], []
    for epoch in range(epochs):
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | trained on the validation set
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in [*train_batches, *val_batches]:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | wrong number of steps
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
        return train, val


# %% train_and_record | wrong | wrong number of steps
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
        optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | wrong number of steps
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(1, epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | not one loss for each epoch
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
            train.append(loss.item())
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | not one loss for each epoch
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
            train.append(measure(model, loss_fn, train_batches))
            val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | the two lists swapped
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return val, train


# %% train_and_record | wrong | both losses measured on one set
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, train_batches))
    return train, val


# %% train_and_record | wrong | measured before the epoch
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
    return train, val


# %% train_and_record | wrong | training loss not measured like validation loss
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for X, y in train_batches:
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(loss.item())
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% train_and_record | wrong | steps that do not follow the batches
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    train, val = [], []
    for epoch in range(epochs):
        model.train()
        for _ in train_batches:
            X, y = next(iter(train_batches))
            optimiser.zero_grad()
            loss = loss_fn(model(X), y)
            loss.backward()
            optimiser.step()
        train.append(measure(model, loss_fn, train_batches))
        val.append(measure(model, loss_fn, val_batches))
    return train, val


# %% read_curves | right | plain lists
def read_curves(train_losses, val_losses):
    best = val_losses.index(min(val_losses))
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | right | whole arrays
def read_curves(train_losses, val_losses):
    val = np.array(val_losses)
    return np.array([val.argmin(), (val - val.min())[-1], (val - train_losses)[-1]])


# %% read_curves | wrong | epochs counted from 1
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses) + 1
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | best epoch taken from the wrong curve
def read_curves(train_losses, val_losses):
    best = np.argmin(train_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | best epoch taken from the gap
def read_curves(train_losses, val_losses):
    best = np.abs(np.subtract(val_losses, train_losses)).argmin()
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | stopped at the first dip
def read_curves(train_losses, val_losses):
    best = np.argmax(np.diff(val_losses) > 0)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | highest loss chosen
def read_curves(train_losses, val_losses):
    best = np.argmax(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | loss instead of epoch
def read_curves(train_losses, val_losses):
    best = min(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | tie not given to the first epoch
def read_curves(train_losses, val_losses):
    best = len(val_losses) - 1 - np.argmin(val_losses[::-1])
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | rise and gap swapped
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[-1] - train_losses[-1]
    return best, gap, rise


# %% read_curves | wrong | rise has the wrong sign
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = min(val_losses) - val_losses[-1]
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | rise measured between the wrong epochs
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = max(val_losses[best:]) - val_losses[best]
    gap = val_losses[-1] - train_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | gap has the wrong sign
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = train_losses[-1] - val_losses[-1]
    return best, rise, gap


# %% read_curves | wrong | sign of the gap dropped
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = abs(train_losses[-1] - val_losses[-1])
    return best, rise, gap


# %% read_curves | wrong | gap taken at the best epoch
def read_curves(train_losses, val_losses):
    best = np.argmin(val_losses)
    rise = val_losses[-1] - min(val_losses)
    gap = val_losses[best] - train_losses[best]
    return best, rise, gap


# %% read_curves | wrong | gap taken from the lowest training loss
def read_curves(train_losses, val_losses):
    last = val_losses[-1]
    return np.argmin(val_losses), last - min(val_losses), last - min(train_losses)


# %% average_loss | wrong | only one batch counted
def average_loss(model, loss_fn, batches):
    model.eval()
    rows = 0
    with torch.no_grad():
        for X, y in batches:
            total = loss_fn(model(X), y).item() * len(y)
            rows += len(y)
    return total / rows


# %% average_loss | wrong | a faulty with line
def average_loss(model, loss_fn, batches):
    model.eval()
    with torch.no_grad:
        X, y = map(torch.cat, zip(*batches))
        return loss_fn(model(X), y).item()


# %% average_loss | wrong | divided by the last batch's size
def average_loss(model, loss_fn, batches):
    model.eval()
    total = 0
    with torch.no_grad():
        for X, y in batches:
            total += loss_fn(model(X), y).item() * len(y)
            rows = len(y)
    return total / rows


# %% train_and_record | wrong | the optimiser never stepped
def train_and_record(
    model, loss_fn, optimiser, train_batches, val_batches, epochs, measure
):
    optimiser = torch.optim.Adam(model.parameters(), lr=0.001)
    train_losses, val_losses = [], []
    for _ in range(epochs):
        for X, y in train_batches:
            optimiser.zero_grad()
            loss_fn(model.train()(X), y).backward()
            optimiser.step()
        train_losses.append(measure(model, loss_fn, train_batches))
        val_losses.append(measure(model, loss_fn, val_batches))
    return train_losses, val_losses
