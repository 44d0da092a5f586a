# %% ridge_loss | right | dot products
def ridge_loss(X, y, w, intercept, strength):
    misses = y - (X @ w + intercept)
    return misses @ misses / len(y) + strength * (w @ w)


# %% ridge_loss | right | row by row
def ridge_loss(X, y, w, intercept, strength):
    total = sum((np.dot(row, w) + intercept - t) ** 2 for row, t in zip(X, y))
    return total / len(X) + sum(strength * v * v for v in w)


# %% ridge_loss | wrong | intercept penalised
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * (w @ w + intercept**2)


# %% ridge_loss | wrong | penalty missing
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error


# %% ridge_loss | wrong | penalty subtracted
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error - strength * (w @ w)


# %% ridge_loss | wrong | strength not applied
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + w @ w


# %% ridge_loss | wrong | norm instead of squared norm
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * np.linalg.norm(w)


# %% ridge_loss | wrong | sizes instead of squares
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * np.abs(w).sum()


# %% ridge_loss | wrong | weights added before squaring
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * np.sum(w) ** 2


# %% ridge_loss | wrong | penalty averaged
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * np.mean(w**2)


# %% ridge_loss | wrong | penalty halved
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength / 2 * (w @ w)


# %% ridge_loss | wrong | strength squared
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + np.sum((strength * w) ** 2)


# %% ridge_loss | wrong | first weight spared
def ridge_loss(X, y, w, intercept, strength):
    error = np.mean((X @ w + intercept - y) ** 2)
    return error + strength * np.sum(w[1:] ** 2)


# %% ridge_loss | wrong | error missing
def ridge_loss(X, y, w, intercept, strength):
    return strength * np.sum(w**2)


# %% ridge_loss | wrong | intercept left out of the prediction
def ridge_loss(X, y, w, intercept, strength):
    return np.mean((X @ w - y) ** 2) + strength * (w @ w)


# %% ridge_loss | wrong | intercept has the wrong sign
def ridge_loss(X, y, w, intercept, strength):
    return np.mean((y - X @ w + intercept) ** 2) + strength * (w @ w)


# %% ridge_loss | wrong | sum instead of mean
def ridge_loss(X, y, w, intercept, strength):
    return np.sum((X @ w + intercept - y) ** 2) + strength * (w @ w)


# %% soft_threshold | right | take away the clipped part
def soft_threshold(w, threshold):
    return w - np.clip(w, -threshold, threshold)


# %% soft_threshold | right | masks
def soft_threshold(w, threshold):
    out = np.zeros_like(w)
    out[w > threshold] = w[w > threshold] - threshold
    out[w < -threshold] = w[w < -threshold] + threshold
    return out


# %% soft_threshold | right | two ramps
def soft_threshold(w, threshold):
    return np.maximum(w - threshold, 0) - np.maximum(-w - threshold, 0)


# %% soft_threshold | wrong | hard threshold
def soft_threshold(w, threshold):
    return np.where(np.abs(w) > threshold, w, 0)


# %% soft_threshold | wrong | sign lost
def soft_threshold(w, threshold):
    return np.maximum(np.abs(w) - threshold, 0)


# %% soft_threshold | wrong | small weights cross zero
def soft_threshold(w, threshold):
    return np.sign(w) * (np.abs(w) - threshold)


# %% soft_threshold | wrong | negative weights all zeroed
def soft_threshold(w, threshold):
    return np.sign(w) * np.maximum(w - threshold, 0)


# %% soft_threshold | wrong | negative weights pushed away from zero
def soft_threshold(w, threshold):
    return np.where(np.abs(w) > threshold, w - threshold, 0)


# %% soft_threshold | wrong | small weights left alone
def soft_threshold(w, threshold):
    return np.where(np.abs(w) > threshold, w - np.sign(w) * threshold, w)


# %% soft_threshold | wrong | clipped instead of shrunk
def soft_threshold(w, threshold):
    return np.clip(w, -threshold, threshold)


# %% soft_threshold | wrong | a whole array used as one number
def soft_threshold(w, threshold):
    return np.sign(w) * max(abs(w) - threshold, 0)


# %% soft_threshold | wrong | ready-made version called
def soft_threshold(w, threshold):
    return F.softshrink(torch.tensor(w), threshold).numpy()


# %% soft_threshold | wrong | input changed in place
def soft_threshold(w, threshold):
    w -= np.clip(w, -threshold, threshold)
    return w


# %% soft_threshold | wrong | zero weight mishandled
def soft_threshold(w, threshold):
    return w / np.abs(w) * np.maximum(np.abs(w) - threshold, 0)


# %% standardise | right | column by column
def standardise(X_train, X_val):
    train, val = X_train.copy(), X_val.copy()
    for j, column in enumerate(X_train.T):
        for X in train, val:
            X[:, j] = (X[:, j] - column.mean()) / (column.std() or 1)
    return [train, val]


# %% standardise | right | a tiny number added
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    std = np.where(std > 0, std + 1e-8, 1)
    return tuple((X - mean) / std for X in (X_train, X_val))


# %% standardise | wrong | validation set scaled by its own statistics
def standardise(X_train, X_val):
    return [(X - X.mean(0)) / X.std(0) for X in (X_train, X_val)]


# %% standardise | wrong | statistics taken from both sets
def standardise(X_train, X_val):
    both = np.vstack([X_train, X_val])
    mean, std = both.mean(0), both.std(0)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | statistics not taken by column
def standardise(X_train, X_val):
    mean, std = X_train.mean(), X_train.std()
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | arrays of shapes that do not fit
def standardise(X_train, X_val):
    mean, std = X_train.mean(axis=1), X_train.std(axis=1)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | divided by the variance
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.var(0)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | standard deviation with n - 1
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0, ddof=1)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | mean not subtracted
def standardise(X_train, X_val):
    return X_train / X_train.std(0), X_val / X_train.std(0)


# %% standardise | wrong | not divided by the spread
def standardise(X_train, X_val):
    return X_train - X_train.mean(0), X_val - X_train.mean(0)


# %% standardise | wrong | validation set not transformed
def standardise(X_train, X_val):
    X_train = (X_train - X_train.mean(0)) / X_train.std(0)
    return X_train, (X_val - X_train.mean(0)) / X_train.std(0)


# %% standardise | wrong | sets returned in the wrong order
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    return (X_val - mean) / std, (X_train - mean) / std


# %% standardise | wrong | constant column mishandled
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | constant column mishandled
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    std += 1e-8
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | input changed in place
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    for X in X_train, X_val:
        X -= mean
        X /= std
    return X_train, X_val


# %% standardise | wrong | ready-made version called
def standardise(X_train, X_val):
    scaler = StandardScaler().fit(X_train)
    return scaler.transform(X_train), scaler.transform(X_val)


# %% l2_penalty | right | matrices only
def l2_penalty(model, strength):
    return strength * sum(p.norm() ** 2 for p in model.parameters() if p.ndim > 1)


# %% l2_penalty | right | a running total over the layers
def l2_penalty(model, strength):
    total = torch.zeros(1)
    for layer in model:
        if isinstance(layer, nn.Linear):
            total += (layer.weight**2).sum()
    return strength * total


# %% l2_penalty | right | one long vector
def l2_penalty(model, strength):
    named = model.named_parameters()
    w = torch.cat([p.flatten() for name, p in named if "bias" not in name])
    return strength * w @ w


# %% l2_penalty | wrong | biases penalised
def l2_penalty(model, strength):
    return strength * sum((p**2).sum() for p in model.parameters())


# %% l2_penalty | wrong | only the biases penalised
def l2_penalty(model, strength):
    return strength * sum((p**2).sum() for p in model.parameters() if p.ndim == 1)


# %% l2_penalty | wrong | some layers left out
def l2_penalty(model, strength):
    return strength * (model[0].weight ** 2).sum()


# %% l2_penalty | wrong | some layers left out
def l2_penalty(model, strength):
    return strength * (model[0].weight.square().sum() + model[2].weight.square().sum())


# %% l2_penalty | wrong | a layer without weights
def l2_penalty(model, strength):
    return strength * sum((layer.weight**2).sum() for layer in model)


# %% l2_penalty | wrong | penalty cut off from the gradient
def l2_penalty(model, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return strength * sum((w**2).sum().item() for w in weights)


# %% l2_penalty | wrong | penalty cut off from the gradient
def l2_penalty(model, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return strength * sum((w.data**2).sum() for w in weights)


# %% l2_penalty | wrong | penalty cut off from the gradient
def l2_penalty(model, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return (
        strength
        * torch.tensor([w.square().sum() for w in weights], requires_grad=True).sum()
    )


# %% l2_penalty | wrong | norm instead of squared norm
def l2_penalty(model, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return strength * sum(w.norm(2) for w in weights)


# %% l2_penalty | wrong | penalty averaged
def l2_penalty(model, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return strength * sum(w.square().mean() for w in weights)


# %% soft_threshold | wrong | weights tested after they moved
def soft_threshold(w, threshold):
    out = w - np.sign(w) * threshold
    out[np.abs(out) < threshold] = 0
    return out


# %% soft_threshold | wrong | weights tested after they moved
def soft_threshold(w, threshold):
    out = w.copy()
    out[out > 0] -= threshold
    out[out < 0] += threshold
    return out


# %% standardise | wrong | small spreads not scaled
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    std = np.maximum(std, 1)
    return (X_train - mean) / std, (X_val - mean) / std


# %% standardise | wrong | only the mean divided
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    return X_train - mean / std, X_val - mean / std


# %% standardise | wrong | a whole array used as one number
def standardise(X_train, X_val):
    mean, std = X_train.mean(0), X_train.std(0)
    if std == 0:
        std = 1
    return (X_train - mean) / std, (X_val - mean) / std


# %% l2_penalty | wrong | weights picked by position
def l2_penalty(model, strength):
    return strength * sum((p**2).sum() for p in list(model.parameters())[::2])


# %% l2_penalty | wrong | no weight counted
def l2_penalty(model, strength):
    named = model.named_parameters()
    return strength * sum((p**2).sum() for name, p in named if name == "weight")


# %% l2_penalty | wrong | NumPy used on a tensor
def l2_penalty(model, strength):
    return strength * sum(np.sum(p**2) for p in model.parameters() if p.ndim > 1)


# %% soft_threshold | wrong | np.max in place of np.maximum
def soft_threshold(w, threshold):
    return np.sign(w) * np.max(np.abs(w) - threshold, 0)
