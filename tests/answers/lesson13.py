# %% constant_baseline | right | an array of predictions
def constant_baseline(y_train, y_new):
    return np.square(np.full(len(y_new), np.mean(y_train)) - y_new).mean()


# %% constant_baseline | right | plain Python
def constant_baseline(y_train, y_new):
    guess = sum(y_train) / len(y_train)
    return sum((y - guess) ** 2 for y in y_new) / len(y_new)


# %% constant_baseline | wrong | the constant came from the new rows
def constant_baseline(y_train, y_new):
    return np.var(y_new)


# %% constant_baseline | wrong | baseline scored on the training rows
def constant_baseline(y_train, y_new):
    return np.mean((y_train - y_train.mean()) ** 2)


# %% constant_baseline | wrong | not the best constant
def constant_baseline(y_train, y_new):
    return np.mean((y_new - np.median(y_train)) ** 2)


# %% constant_baseline | wrong | squared after averaging
def constant_baseline(y_train, y_new):
    return np.mean(y_new - y_train.mean()) ** 2


# %% affordable_epochs | right | a dot product
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return np.floor(
        budget / runs / np.dot(sizes[1:], sizes[:-1]) / (2 * n_train + n_val)
    )


# %% affordable_epochs | right | spend until it is gone
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    row = sum(width * sizes[i] for i, width in enumerate(sizes[1:]))
    epochs = 0
    while (budget := budget - runs * row * (n_train + n_train + n_val)) >= 0:
        epochs += 1
    return epochs


# %% affordable_epochs | wrong | biases counted
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    parameters = np.dot(np.add(sizes[:-1], 1), sizes[1:])
    return budget // (runs * parameters * (2 * n_train + n_val))


# %% affordable_epochs | wrong | weights miscounted
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return budget // (runs * np.prod(sizes) * (2 * n_train + n_val))


# %% affordable_epochs | wrong | passes miscounted
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return budget // (runs * np.dot(sizes[1:], sizes[:-1]) * (n_train + n_val))


# %% affordable_epochs | wrong | passes miscounted
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return budget // (runs * np.dot(sizes[1:], sizes[:-1]) * 2 * (n_train + n_val))


# %% affordable_epochs | wrong | budget not shared among the runs
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return budget // (np.dot(sizes[1:], sizes[:-1]) * (2 * n_train + n_val))


# %% affordable_epochs | wrong | not rounded down
def affordable_epochs(sizes, n_train, n_val, runs, budget):
    return round(budget / runs / np.dot(sizes[1:], sizes[:-1]) / (2 * n_train + n_val))


# %% rescue | right | early stopping on held-out people
def rescue(X, y, person):
    model = ol.mlp(12, (64, 64), 1)
    out = person < 100
    data = ol.Split((X[~out], y[~out]), (X[out], y[out]))
    ol.fit(model, data, patience=5, batch_size=150, lr=0.005)
    return predictor(model)


# %% rescue | right | weight decay chosen in a sweep
def rescue(X, y, person):
    out = person % 4 == 0
    data = ol.Split((X[~out], y[~out]), (X[out], y[out]))
    plan = {"epochs": 40, "batch_size": 300, "lr": 0.03, "restore_best": False}
    runs = ol.sweep(data, 32, weight_decay=[0.03, 0.1, 0.3], seeds=1, **plan)
    best = min(runs.settings, key=lambda label: runs.history(label).val_loss[-1])
    return predictor(runs.model(best))


# %% rescue | right | dropout, in a loop of its own
def rescue(X, y, person):
    model = ol.mlp(12, (32, 32), 1, dropout=0.5)
    optimiser = torch.optim.Adam(model.parameters(), lr=0.03)
    X, y = torch.tensor(X).float(), torch.tensor(y).float()
    for _ in range(30):
        optimiser.zero_grad()
        (model(X)[:, 0] - y).square().mean().backward()
        optimiser.step()
    return lambda X_new: model.eval()(torch.tensor(X_new).float())


# %% rescue | right | a far smaller network
def rescue(X, y, person):
    model = ol.mlp(12, 6, 1)
    ol.fit(
        model, inherited_split(X, y), 30, batch_size=320, lr=0.03, restore_best=False
    )
    return predictor(model)


# %% rescue | right | a kernel method
def rescue(X, y, person):
    from sklearn.svm import SVR

    first = np.unique(person, return_index=True)[1]
    return SVR(gamma=0.05, epsilon=1.2).fit(X[first], y[first]).predict


# %% rescue | right | boosted trees
def rescue(X, y, person):
    from sklearn.ensemble import GradientBoostingRegressor

    trees = GradientBoostingRegressor(
        n_estimators=30, learning_rate=0.2, min_samples_leaf=30, max_features=3
    )
    return trees.fit(X, y).predict


# %% rescue | wrong | underfitting
def rescue(X, y, person):
    weights = np.linalg.lstsq(X, y)[0]
    return lambda X_new: X_new @ weights


# %% rescue | wrong | underfitting
def rescue(X, y, person):
    model = ol.mlp(12, 32, 1)
    ol.fit(model, inherited_split(X, y), 30, batch_size=320, lr=0.03, weight_decay=1)
    return predictor(model)


# %% rescue | wrong | still overfitting
def rescue(X, y, person):
    model = ol.mlp(12, (64, 64), 1)
    ol.fit(model, inherited_split(X, y), 60, patience=10, batch_size=128, lr=0.01)
    return predictor(model)


# %% rescue | wrong | underfitting
def rescue(X, y, person):
    model = ol.mlp(12, (64, 64), 1)
    ol.fit(model, inherited_split(X, y), epochs=1, batch_size=320)
    return predictor(model)


# %% rescue | wrong | predictions miss the truth
def rescue(X, y, person):
    weights = np.linalg.lstsq(np.sort(X, axis=0), np.sort(y))[0]
    return lambda X_new: X_new @ weights


# %% rescue | wrong | predictions miss the truth
def rescue(X, y, person):
    study, model = ol.clinic_study(0), ol.mlp(12, 6, 1)
    ol.fit(model, inherited_split(study.X, study.y), 20, batch_size=320, lr=0.03)
    return predictor(model)


# %% rescue | wrong | over budget
def rescue(X, y, person):
    data = inherited_split(X, y)
    runs = ol.sweep(data, (256, 256), seeds=8, batch_size=640)
    return predictor(runs.model(seed=0))


# %% rescue | wrong | network returned instead of a function
def rescue(X, y, person):
    model = ol.mlp(12, 8, 1)
    ol.fit(model, inherited_split(X, y), epochs=5)
    return model


# %% rescue | wrong | not one number for each row
def rescue(X, y, person):
    return lambda X_new: y.mean()


# %% rescue | wrong | still overfitting
def rescue(X, y, person):
    model, data = ol.mlp(12, 12, 1), inherited_split(X, y)
    ol.fit(model, data, 150, batch_size=320, lr=0.03, restore_best=False)
    return predictor(model)


# %% rescue | wrong | predictions miss the truth
def rescue(X, y, person):
    from sklearn.svm import SVR

    study = ol.clinic_study(0)
    return SVR().fit(study.X, study.y).predict


# %% honest_error | right | one set of held-out people
def honest_error(train, X, y, person):
    out = person % 4 == 0
    return np.mean((train(X[~out], y[~out], person[~out])(X[out]) - y[out]) ** 2)


# %% honest_error | right | the mean of two folds, predicting every row
def honest_error(train, X, y, person):
    errors = []
    for out in (person < 200, person >= 200):
        predicted = train(X[~out], y[~out], person[~out])(X)
        errors.append(np.square(predicted - y)[out].mean())
    return sum(errors) / 2


# %% honest_error | right | one visit for each person, in shuffled folds
def honest_error(train, X, y, person):
    first = np.random.default_rng(0).permutation(
        np.unique(person, return_index=True)[1]
    )
    errors = []
    for val in np.array_split(first, 5):
        rest = np.setdiff1d(first, val)
        predict = train(X[rest], y[rest], person[rest])
        errors.append(np.mean((predict(X[val]) - y[val]) ** 2))
    return np.mean(errors)


# %% honest_error | wrong | split by row
def honest_error(train, X, y, person):
    return np.mean((train(X[160:], y[160:], person[160:])(X[:160]) - y[:160]) ** 2)


# %% honest_error | wrong | split by row
def honest_error(train, X, y, person):
    from sklearn.model_selection import KFold

    errors = [
        np.mean((train(X[a], y[a], person[a])(X[b]) - y[b]) ** 2)
        for a, b in KFold(5, shuffle=True).split(X, groups=person)
    ]
    return np.mean(errors)


# %% honest_error | wrong | scored on training rows
def honest_error(train, X, y, person):
    out = person % 4 == 0
    return np.mean((train(X, y, person)(X[out]) - y[out]) ** 2)


# %% honest_error | wrong | scored on training rows
def honest_error(train, X, y, person):
    out = person % 4 == 0
    return np.mean((train(X[~out], y[~out], person[~out])(X) - y) ** 2)


# %% honest_error | wrong | best fold reported
def honest_error(train, X, y, person):
    return min(
        np.mean((train(X[~out], y[~out], person[~out])(X[out]) - y[out]) ** 2)
        for out in (person % 4 == fold for fold in range(4))
    )


# %% honest_error | wrong | nothing measured
def honest_error(train, X, y, person):
    return np.var(y)


# %% honest_error | wrong | rows changed or out of step
def honest_error(train, X, y, person):
    out = person % 4 == 0
    return np.mean((train(X[~out], y[~out], person)(X[out]) - y[out]) ** 2)


# %% honest_error | wrong | too few rows on one side
def honest_error(train, X, y, person):
    out = person < 5
    return np.mean((train(X[~out], y[~out], person[~out])(X[out]) - y[out]) ** 2)


# %% honest_error | wrong | square root taken
def honest_error(train, X, y, person):
    out = person % 4 == 0
    misses = train(X[~out], y[~out], person[~out])(X[out]) - y[out]
    return np.sqrt(np.mean(misses**2))


# %% honest_error | wrong | median of the squared errors
def honest_error(train, X, y, person):
    out = person % 4 == 0
    return np.median((train(X[~out], y[~out], person[~out])(X[out]) - y[out]) ** 2)
