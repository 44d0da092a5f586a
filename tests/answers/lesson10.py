# %% k_fold | right | deal the rows out like cards
def k_fold(n, k, rng):
    turn = rng.permutation(np.arange(n) % k)
    return [(np.flatnonzero(turn != i), np.flatnonzero(turn == i)) for i in range(k)]


# %% k_fold | right | slices of a shuffled list
def k_fold(n, k, rng):
    rows = list(range(n))
    rng.shuffle(rows)
    cuts = [i * n // k for i in range(k + 1)]
    return [
        [rows[:a] + rows[b:], rows[a:b]] for a, b in [cuts[i : i + 2] for i in range(k)]
    ]


# %% k_fold | right | yielded one at a time
def k_fold(n, k, rng):
    order = np.argsort(rng.random(n))
    for i in range(k):
        yield np.delete(order, np.s_[i::k]), order[i::k]


# %% k_fold | wrong | not row numbers
def k_fold(n, k, rng):
    turn = rng.permutation(n) % k
    return [(turn != i, turn == i) for i in range(k)]


# %% k_fold | wrong | training and validation swapped
def k_fold(n, k, rng):
    parts = np.array_split(rng.permutation(n), k)
    return [(val, np.setdiff1d(range(n), val)) for val in parts]


# %% k_fold | wrong | validation rows in training
def k_fold(n, k, rng):
    order = rng.permutation(n)
    return [(np.delete(order, val), val) for val in np.array_split(order, k)]


# %% k_fold | wrong | rows never held out
def k_fold(n, k, rng):
    order, size = rng.permutation(n), n // k
    parts = [order[i * size : (i + 1) * size] for i in range(k)]
    return [(np.setdiff1d(order, val), val) for val in parts]


# %% k_fold | wrong | rows held out more than once
def k_fold(n, k, rng):
    parts = [np.array_split(rng.permutation(n), k)[i] for i in range(k)]
    return [(np.setdiff1d(range(n), val), val) for val in parts]


# %% k_fold | wrong | uneven folds
def k_fold(n, k, rng):
    parts = np.split(rng.permutation(n), np.arange(1, k) * (n // k))
    return [(np.setdiff1d(range(n), val), val) for val in parts]


# %% k_fold | wrong | training is not all the other rows
def k_fold(n, k, rng):
    parts = np.array_split(rng.permutation(n), k)
    return [(parts[i - 1], parts[i]) for i in range(k)]


# %% k_fold | wrong | rows not shuffled
def k_fold(n, k, rng):
    rows = np.arange(n)
    rng.permutation(rows)
    return [(np.setdiff1d(rows, val), val) for val in np.array_split(rows, k)]


# %% k_fold | wrong | folds not drawn from rng
def k_fold(n, k, rng):
    parts = np.array_split(np.random.permutation(n), k)
    return [(np.setdiff1d(range(n), val), val) for val in parts]


# %% k_fold | wrong | folds not drawn from rng
def k_fold(n, k, rng):
    parts = np.array_split(np.random.default_rng(0).permutation(n), k)
    return [(np.setdiff1d(range(n), val), val) for val in parts]


# %% k_fold | wrong | ready-made version called
def k_fold(n, k, rng):
    return shuffled(int(rng.integers(100))).split(np.arange(n))


# %% time_folds | right | peel blocks off the end
def time_folds(n, k, size):
    rows, folds = list(range(n)), []
    for _ in range(k):
        rows, block = rows[:-size], rows[-size:]
        folds.insert(0, (rows, block))
    return folds


# %% time_folds | right | ranges
def time_folds(n, k, size):
    ends = [n - size * i for i in reversed(range(k))]
    return [(range(end - size), range(end - size, end)) for end in ends]


# %% time_folds | wrong | trained on the future
def time_folds(n, k, size):
    blocks = np.arange(n - k * size, n).reshape(k, size)
    return [(np.setdiff1d(range(n), block), block) for block in blocks]


# %% time_folds | wrong | part of the past left out
def time_folds(n, k, size):
    blocks = np.arange(n - k * size, n).reshape(k, size)
    return [(np.arange(n - k * size), block) for block in blocks]


# %% time_folds | wrong | validation rows in training
def time_folds(n, k, size):
    blocks = np.arange(n - k * size, n).reshape(k, size)
    return [(np.arange(block[0] + 1), block) for block in blocks]


# %% time_folds | wrong | training and validation swapped
def time_folds(n, k, size):
    blocks = np.arange(n - k * size, n).reshape(k, size)
    return [(block, np.arange(block[0])) for block in blocks]


# %% time_folds | wrong | blocks of the wrong size
def time_folds(n, k, size):
    return [(np.arange(s), np.arange(s, n)) for s in range(n - k * size, n, size)]


# %% time_folds | wrong | latest block first
def time_folds(n, k, size):
    starts = [n - size * (i + 1) for i in range(k)]
    return [(np.arange(s), np.arange(s, s + size)) for s in starts]


# %% time_folds | wrong | blocks do not follow one another
def time_folds(n, k, size):
    starts = [n - size - k + 1 + i for i in range(k)]
    return [(np.arange(s), np.arange(s, s + size)) for s in starts]


# %% time_folds | wrong | newest rows never scored
def time_folds(n, k, size):
    starts = [size * (i + 1) for i in range(k)]
    return [(np.arange(s), np.arange(s, s + size)) for s in starts]


# %% time_folds | wrong | ready-made version called
def time_folds(n, k, size):
    return list(TimeSeriesSplit(k, test_size=size).split(np.arange(n)))


# %% fold_errors | right | fresh copies and fit_transform
def fold_errors(step, model, X, y, folds):
    from copy import deepcopy

    from sklearn.base import clone

    errors = []
    for train, val in folds:
        fresh = clone(step)
        fitted = deepcopy(model).fit(fresh.fit_transform(X[train], y[train]), y[train])
        errors.append(error(fitted, fresh.transform(X[val]), y[val]))
    return np.array(errors)


# %% fold_errors | right | transform and predict every row, then pick
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        Z = step.fit(X[train], y[train]).transform(X)
        misses = model.fit(Z[train], y[train]).predict(Z) - y
        print("training error", error(model, Z[train], y[train]))
        errors.append(np.square(misses[val]).mean())
    return errors


# %% fold_errors | wrong | step fitted on validation rows
def fold_errors(step, model, X, y, folds):
    step.fit(X, y)
    errors = []
    for train, val in folds:
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | step fitted again for validation
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.fit_transform(X[val], y[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | rows transformed twice
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        X = step.fit(X[train], y[train]).transform(X)
        errors.append(error(model.fit(X[train], y[train]), X[val], y[val]))
    return errors


# %% fold_errors | wrong | rows not transformed
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(X[val])
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | step fitted without labels
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | used before fitting
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | labels from other rows
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y)
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | scored on rows it was fitted to
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X), y)
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | scored on rows it was fitted to
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[train]))
        errors.append(np.mean((predicted - y[train]) ** 2))
    return errors


# %% fold_errors | wrong | not the given folds
def fold_errors(step, model, X, y, folds):
    errors = []
    for val, train in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | folds averaged
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
    return np.mean(errors)


# %% fold_errors | wrong | only one fold returned
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.mean((predicted - y[val]) ** 2))
        return errors


# %% fold_errors | wrong | sum instead of mean
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        step.fit(X[train], y[train])
        model.fit(step.transform(X[train]), y[train])
        predicted = model.predict(step.transform(X[val]))
        errors.append(np.sum((predicted - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | ready-made version called
def fold_errors(step, model, X, y, folds):
    return cv_errors(make_pipeline(step, model), X, y, folds)


# %% nested_errors | right | slice the data, and keep a running best
def nested_errors(settings, score, X, y, make_folds):
    errors = []
    for train, val in make_folds(len(X)):
        X_in, y_in = X[train], y[train]
        lowest = np.inf
        for setting in settings:
            total = 0
            for a, b in make_folds(len(X_in)):
                total += score(setting, X_in[a], y_in[a], X_in[b], y_in[b])
            if total < lowest:
                lowest, best = total, setting
        errors.append(score(best, X_in, y_in, X[val], y[val]))
    return errors


# %% nested_errors | right | a table at each level
def nested_errors(settings, score, X, y, make_folds):
    def table(X, y):
        folds = make_folds(n=len(y))
        return np.array(
            [[score(s, X[a], y[a], X[b], y[b]) for s in settings] for a, b in folds]
        )

    winners = [table(X[a], y[a]).mean(axis=0).argmin() for a, _ in make_folds(len(y))]
    return table(X, y)[range(len(winners)), winners]


# %% nested_errors | wrong | inner positions used on all the rows
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = make_folds(len(train))
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.mean(axis=1).argmin()]
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | winner not refitted
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.mean(axis=1).argmin()]
        errors.append(on(best, inner[-1][0], val))
    return errors


# %% nested_errors | wrong | not one of the settings
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = table.mean(axis=1).argmin()
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | winner's inner score reported
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        errors.append(table.mean(axis=1).min())
    return errors


# %% nested_errors | wrong | chosen on the outer folds
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        errors.append(min(on(s, train, val) for s in settings))
    return errors


# %% nested_errors | wrong | chosen on the outer folds
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = make_folds(len(y))
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.mean(axis=1).argmin()]
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | chosen by one inner fold
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.min(axis=1).argmin()]
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | worst setting chosen
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.mean(axis=1).argmax()]
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | one setting for every outer fold
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        if not errors:
            best = settings[table.mean(axis=1).argmin()]
        errors.append(on(best, train, val))
    return errors


# %% nested_errors | wrong | scored on rows it was fitted to
def nested_errors(settings, score, X, y, make_folds):
    def on(setting, train, val):
        return score(setting, X[train], y[train], X[val], y[val])

    errors = []
    for train, val in make_folds(len(y)):
        inner = [(train[a], train[b]) for a, b in make_folds(len(train))]
        table = np.array([[on(s, *fold) for fold in inner] for s in settings])
        best = settings[table.mean(axis=1).argmin()]
        errors.append(score(best, X, y, X[val], y[val]))
    return errors


# %% fold_errors | wrong | step passed in place of rows
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        model.fit(step.fit(X[train], y[train]), y[train])
        errors.append(np.mean((model.predict(step.transform(X[val])) - y[val]) ** 2))
    return errors


# %% fold_errors | wrong | the model's own score used
def fold_errors(step, model, X, y, folds):
    errors = []
    for train, val in folds:
        model.fit(step.fit_transform(X[train], y[train]), y[train])
        errors.append(model.score(step.transform(X[val]), y[val]))
    return errors


# %% k_fold | wrong | rows held out more than once
def k_fold(n, k, rng):
    parts = np.array_split(rng.choice(n, n), k)
    return [(np.setdiff1d(np.arange(n), val), val) for val in parts]
