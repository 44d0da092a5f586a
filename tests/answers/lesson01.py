# %% lookup_predict | right | a dictionary of bytes
def lookup_predict(X_train, y_train, X_new, default):
    table = {row.tobytes(): label for row, label in zip(X_train, y_train)}
    return [table.get(row.tobytes(), default) for row in X_new]


# %% lookup_predict | right | comparing every pair
def lookup_predict(X_train, y_train, X_new, default):
    same = (X_new[:, None] == X_train).all(axis=2)
    return np.where(same.any(axis=1), y_train[same.argmax(axis=1)], default)


# %% lookup_predict | right | a search through lists
def lookup_predict(X_train, y_train, X_new, default):
    rows = X_train.tolist()
    return [y_train[rows.index(r)] if r in rows else default for r in X_new.tolist()]


# %% lookup_predict | wrong | an array used as a dictionary key
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(X_train, y_train))
    return [table.get(row, default) for row in X_new]


# %% lookup_predict | wrong | looked up a row that is not in the table
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table[tuple(row)] for row in X_new]


# %% lookup_predict | wrong | a whole array used as one condition
def lookup_predict(X_train, y_train, X_new, default):
    found = []
    for row in X_new:
        label = default
        for known, its_label in zip(X_train, y_train):
            if row == known:
                label = its_label
        found.append(label)
    return found


# %% lookup_predict | wrong | a seen row given the default
def lookup_predict(X_train, y_train, X_new, default):
    found = []
    for row in X_new:
        label = default
        for known, its_label in zip(X_train, y_train):
            label = its_label if np.array_equal(row, known) else default
        found.append(label)
    return found


# %% lookup_predict | wrong | a similar row counted as seen
def lookup_predict(X_train, y_train, X_new, default):
    found = []
    for row in X_new:
        label = default
        for known, its_label in zip(X_train, y_train):
            if (row == known).any():
                label = its_label
        found.append(label)
    return found


# %% lookup_predict | wrong | a similar row counted as seen
def lookup_predict(X_train, y_train, X_new, default):
    found = []
    for row in X_new:
        label = default
        for known, its_label in zip(X_train, y_train):
            if set(row) == set(known):
                label = its_label
        found.append(label)
    return found


# %% lookup_predict | wrong | unseen rows skipped
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table[tuple(row)] for row in X_new if tuple(row) in table]


# %% lookup_predict | wrong | training labels returned
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table.get(tuple(row), default) for row in X_train]


# %% lookup_predict | wrong | position instead of label
def lookup_predict(X_train, y_train, X_new, default):
    table = {tuple(row): i for i, row in enumerate(X_train)}
    return [table.get(tuple(row), default) for row in X_new]


# %% lookup_predict | wrong | label 0 treated as not found
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table.get(tuple(row)) or default for row in X_new]


# %% lookup_predict | wrong | an unseen row not given the default
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table.get(tuple(row), 0) for row in X_new]


# %% lookup_predict | wrong | an unseen row not given the default
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table.get(tuple(row), -1) for row in X_new]


# %% lookup_predict | wrong | an unseen row not given the default
def lookup_predict(X_train, y_train, X_new, default):
    return [y_train[np.abs(X_train - row).sum(axis=1).argmin()] for row in X_new]


# %% chance_accuracy | right | bincount
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return np.mean(y_new == guess)


# %% chance_accuracy | right | plain lists
def chance_accuracy(y_train, y_new):
    guess = max(sorted(y_train), key=list(y_train).count)
    return list(y_new).count(guess) / len(y_new)


# %% chance_accuracy | wrong | commonest label taken from the held-out set
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_new).argmax()
    return np.mean(y_new == guess)


# %% chance_accuracy | wrong | scored on the training labels
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return np.mean(y_train == guess)


# %% chance_accuracy | wrong | classes assumed equally common
def chance_accuracy(y_train, y_new):
    return 1 / len(set(y_train))


# %% chance_accuracy | wrong | label instead of accuracy
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return guess


# %% chance_accuracy | wrong | count or percentage instead of a share
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return np.sum(y_new == guess)


# %% chance_accuracy | wrong | count or percentage instead of a share
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return 100 * np.mean(y_new == guess)


# %% chance_accuracy | wrong | share of wrong answers
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return np.mean(y_new != guess)


# %% chance_accuracy | wrong | position of the label used as the label
def chance_accuracy(y_train, y_new):
    guess = np.unique(y_train, return_counts=True)[1].argmax()
    return np.mean(y_new == guess)


# %% chance_accuracy | wrong | divided by the size of the training set
def chance_accuracy(y_train, y_new):
    guess = np.bincount(y_train).argmax()
    return np.sum(y_new == guess) / len(y_train)


# %% chance_accuracy | wrong | middle label instead of the commonest
def chance_accuracy(y_train, y_new):
    guess = np.median(y_train)
    return np.mean(y_new == guess)


# %% chance_accuracy | wrong | largest label instead of the commonest
def chance_accuracy(y_train, y_new):
    guess = y_train.max()
    return np.mean(y_new == guess)


# %% chance_accuracy | wrong | tie not given to the smallest label
def chance_accuracy(y_train, y_new):
    guess = max(y_train, key=list(y_train).count)
    return np.mean(y_new == guess)


# %% chance_accuracy | wrong | ready-made version called
def chance_accuracy(y_train, y_new):
    return DummyClassifier().fit(y_train, y_train).score(y_new, y_new)


# %% mse | right | a dot product
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return errors @ errors / len(errors)


# %% mse | right | one shape for both
def mse(y_true, y_pred):
    return np.square(y_pred.reshape(y_true.shape) - y_true).mean()


# %% mse | right | a loop
def mse(y_true, y_pred):
    return sum((a - b) ** 2 for a, b in zip(y_true.flat, y_pred.flat)) / len(y_true)


# %% mse | right | squeezing
def mse(y_true, y_pred):
    return float(((y_true.squeeze() - y_pred.squeeze()) ** 2).mean())


# %% mse | wrong | every prediction compared with every target
def mse(y_true, y_pred):
    return np.mean((y_true - y_pred) ** 2)


# %% mse | wrong | every prediction compared with every target
def mse(y_true, y_pred):
    return np.sum((y_true - y_pred.ravel()) ** 2) / len(y_true)


# %% mse | wrong | sum instead of mean
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.sum(errors**2)


# %% mse | wrong | square root taken
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.sqrt(np.mean(errors**2))


# %% mse | wrong | absolute instead of squared errors
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.mean(np.abs(errors))


# %% mse | wrong | errors doubled instead of squared
def mse(y_true, y_pred):
    return np.mean((y_true - y_pred) * 2)


# %% mse | wrong | errors not squared
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.mean(errors)


# %% mse | wrong | squared after averaging
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.mean(errors) ** 2


# %% mse | wrong | error halved
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.mean(errors**2) / 2


# %% mse | wrong | squared before subtracting
def mse(y_true, y_pred):
    return np.mean(y_true - y_pred**2)


# %% mse | wrong | ^ used for a power
def mse(y_true, y_pred):
    errors = y_true.ravel() - y_pred.ravel()
    return np.mean(errors ^ 2)


# %% mse | wrong | input changed in place
def mse(y_true, y_pred):
    errors = y_pred.ravel()
    errors -= y_true.ravel()
    return np.mean(errors**2)


# %% mse | wrong | ready-made version called
def mse(y_true, y_pred):
    return mean_squared_error(y_true, y_pred)


# %% lookup_predict | wrong | an unseen row not given the default
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    return [table.get(tuple(row)) for row in X_new]


# %% lookup_predict | wrong | a prediction for every pair of rows
def lookup_predict(X_train, y_train, X_new, default):
    labels = []
    for row in X_new:
        for stored, label in zip(X_train, y_train):
            labels.append(label if np.array_equal(row, stored) else default)
    return labels


# %% lookup_predict | wrong | a seen row given the default
def lookup_predict(X_train, y_train, X_new, default):
    table = {tuple(X_train[i]): y_train[i] for i in range(len(X_train) - 1)}
    return [table.get(tuple(row), default) for row in X_new]


# %% chance_accuracy | wrong | fails when the label is not in the held-out set
def chance_accuracy(y_train, y_new):
    return np.bincount(y_new)[np.bincount(y_train).argmax()] / len(y_new)


# %% chance_accuracy | wrong | rarest label instead of the commonest
def chance_accuracy(y_train, y_new):
    labels, counts = np.unique(y_train, return_counts=True)
    return np.mean(y_new == labels[counts.argmin()])


# %% mse | wrong | input changed in place
def mse(y_true, y_pred):
    y_true.resize(y_true.size, refcheck=False)
    y_pred.resize(y_pred.size, refcheck=False)
    return np.mean((y_true - y_pred) ** 2)


# %% lookup_predict | wrong | only the first row predicted
def lookup_predict(X_train, y_train, X_new, default):
    table = dict(zip(map(tuple, X_train), y_train))
    labels = []
    for row in X_new:
        labels.append(table.get(tuple(row), default))
        return labels


# %% chance_accuracy | wrong | highest count used as the label
def chance_accuracy(y_train, y_new):
    _, counts = np.unique(y_train, return_counts=True)
    return np.mean(y_new == counts.max())
