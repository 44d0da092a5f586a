# %% fit_for_release | right | the model's own score
def fit_for_release(model, X, y, held_out):
    accuracy = model.fit(X[~held_out], y[~held_out]).score(X[held_out], y[held_out])
    model.fit(X, y)
    return accuracy


# %% fit_for_release | right | a clone is scored
def fit_for_release(model, X, y, held_out):
    from sklearn import clone

    model.fit(X, y)
    trial = clone(model).fit(X[~held_out], y[~held_out])
    return (trial.predict(X) == y)[held_out].mean()


# %% fit_for_release | wrong | scored on training data
def fit_for_release(model, X, y, held_out):
    return broken_fit_for_release(model, X, y, held_out)


# %% fit_for_release | wrong | released model not fitted to every row
def fit_for_release(model, X, y, held_out):
    model.fit(X[~held_out], y[~held_out])
    return np.mean(model.predict(X[held_out]) == y[held_out])


# %% fit_for_release | wrong | scored on rows that were not held out
def fit_for_release(model, X, y, held_out):
    accuracy = model.fit(X[~held_out], y[~held_out]).score(X, y)
    model.fit(X, y)
    return accuracy


# %% fit_for_release | wrong | fitted to the held-out rows
def fit_for_release(model, X, y, held_out):
    accuracy = model.fit(X[held_out], y[held_out]).score(X[~held_out], y[~held_out])
    model.fit(X, y)
    return accuracy


# %% fit_for_release | wrong | not a share of right answers
def fit_for_release(model, X, y, held_out):
    model.fit(X[~held_out], y[~held_out])
    right = np.sum(model.predict(X[held_out]) == y[held_out])
    model.fit(X, y)
    return right


# %% fit_for_release | wrong | scored on rows that were not held out
def fit_for_release(model, X, y, held_out):
    model.fit(X[~held_out], y[~held_out])
    accuracy = np.mean(model.predict(X[~held_out]) == y[~held_out])
    model.fit(X, y)
    return accuracy


# %% screening_rule | right | evaluate again on validation
def screening_rule(data):
    X_val, y_val = data.val
    column = np.argmax([evaluate(risks, y_val)[1] for risks in X_val.T])
    cutoff, _ = evaluate(X_val[:, column], y_val)
    X_test, y_test = data.test.open()
    return column, cutoff, np.mean((X_test[:, column] >= cutoff) == y_test)


# %% screening_rule | right | cut-offs from training, column from validation
def screening_rule(data):
    def accuracy(rule, X, y):
        return np.mean((X[:, rule[0]] >= rule[1]) == y)

    X_train, y_train = data.train
    rules = [(k, evaluate(risks, y_train)[0]) for k, risks in enumerate(X_train.T)]
    best = max(rules, key=lambda rule: accuracy(rule, *data.val))
    return [*best, accuracy(best, *data.test.open())]


# %% screening_rule | right | a grid of cut-offs that suits the lesson's scores
def screening_rule(data):
    def accuracy(rule, X, y):
        return np.mean((X[:, rule[0]] >= rule[1]) == y)

    columns = range(data.val[0].shape[1])
    rules = [(k, cutoff) for k in columns for cutoff in np.linspace(-3, 3, 41)]
    best = max(rules, key=lambda rule: accuracy(rule, *data.val))
    return *best, accuracy(best, *data.test.open())


# %% screening_rule | wrong | cut-off tuned on the test set
def screening_rule(data):
    return broken_screening_rule(data)


# %% screening_rule | wrong | model chosen on the test set
def screening_rule(data):
    X, y = data.test.open()
    column = np.argmax([evaluate(risks, y)[1] for risks in X.T])
    return column, *evaluate(X[:, column], y)


# %% screening_rule | wrong | score of a rule tuned on the test set
def screening_rule(data):
    column, _, accuracy = broken_screening_rule(data)
    return column, evaluate(data.val[0][:, column], data.val[1])[0], accuracy


# %% screening_rule | wrong | score not taken from the test set
def screening_rule(data):
    X_val, y_val = data.val
    column = np.argmax([evaluate(risks, y_val)[1] for risks in X_val.T])
    return column, *evaluate(X_val[:, column], y_val)


# %% screening_rule | wrong | a better rule was there to find
def screening_rule(data):
    X_val, y_val = data.val
    column = np.argmax([evaluate(risks, y_val)[1] for risks in X_val.T])
    X_test, y_test = data.test.open()
    return column, 0.5, np.mean((X_test[:, column] >= 0.5) == y_test)


# %% screening_rule | wrong | test set opened more than once
def screening_rule(data):
    X_val, y_val = data.val
    column = np.argmax([evaluate(risks, y_val)[1] for risks in X_val.T])
    cutoff, _ = evaluate(X_val[:, column], y_val)
    predicted = data.test.open()[0][:, column] >= cutoff
    return column, cutoff, np.mean(predicted == data.test.open()[1])


# %% screening_rule | wrong | score not taken from the test set
def screening_rule(data):
    X, y = data.train
    column = np.argmax([evaluate(risks, y)[1] for risks in X.T])
    cutoff, _ = evaluate(X[:, column], y)
    X_new, y_new = data.val
    return column, cutoff, np.mean((X_new[:, column] >= cutoff) == y_new)


# %% screening_rule | wrong | score that does not use the rule
def screening_rule(data):
    X, y = data.val
    column = np.argmax([evaluate(risks, y)[1] for risks in X.T])
    cutoff, _ = evaluate(X[:, column], y)
    _, y_test = data.test.open()
    return column, cutoff, np.mean(y_test == 0)


# %% screening_rule | wrong | > in place of >=
def screening_rule(data):
    X, y = data.val
    column = np.argmax([evaluate(risks, y)[1] for risks in X.T])
    cutoff, _ = evaluate(X[:, column], y)
    X_new, y_new = data.test.open()
    return column, cutoff, np.mean((X_new[:, column] > cutoff) == y_new)


# %% screening_rule | wrong | results in another order
def screening_rule(data):
    X, y = data.val
    column = np.argmax([evaluate(risks, y)[1] for risks in X.T])
    cutoff, _ = evaluate(X[:, column], y)
    X_new, y_new = data.test.open()
    return column, np.mean((X_new[:, column] >= cutoff) == y_new), cutoff


# %% decaying_adam | right | a group for each parameter
def decaying_adam(model, lr, strength):
    groups = [
        {"params": [p], "weight_decay": strength * name.endswith("weight")}
        for name, p in model.named_parameters()
    ]
    return torch.optim.Adam(groups, lr)


# %% decaying_adam | right | on by default, off for the biases
def decaying_adam(model, lr, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    biases = [p for p in model.parameters() if p.ndim == 1]
    optimiser = torch.optim.Adam(weights, lr=lr, weight_decay=strength)
    optimiser.add_param_group({"params": biases, "weight_decay": 0})
    return optimiser


# %% decaying_adam | wrong | weight decay is off
def decaying_adam(model, lr, strength):
    return broken_decaying_adam(model, lr, strength)


# %% decaying_adam | wrong | biases decayed
def decaying_adam(model, lr, strength):
    return torch.optim.Adam(model.parameters(), lr=lr, weight_decay=strength)


# %% decaying_adam | wrong | a parameter is never trained
def decaying_adam(model, lr, strength):
    weights = [p for p in model.parameters() if p.ndim > 1]
    return torch.optim.Adam(weights, lr=lr, weight_decay=strength)


# %% decaying_adam | wrong | decoupled decay
def decaying_adam(model, lr, strength):
    groups = [
        {"params": [p], "weight_decay": strength * (p.ndim > 1)}
        for p in model.parameters()
    ]
    return torch.optim.AdamW(groups, lr)


# %% decaying_adam | wrong | decay of another strength
def decaying_adam(model, lr, strength):
    groups = [
        {"params": [p], "weight_decay": 0.01 * (p.ndim > 1)} for p in model.parameters()
    ]
    return torch.optim.Adam(groups, lr)


# %% decaying_adam | wrong | not Adam at this learning rate
def decaying_adam(model, lr, strength):
    groups = [
        {"params": [p], "weight_decay": strength * (p.ndim > 1)}
        for p in model.parameters()
    ]
    return torch.optim.Adam(groups)


# %% patience_from_pilots | right | one word changed
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        missed = []
        for val_losses in curves:
            stop = ol.early_stopping(val_losses, patience)
            run = val_losses[: stop.stop_epoch + 1]
            missed.append(run[stop.best_epoch] - min(val_losses))
        if max(missed) <= tolerance:
            return patience
    return max(candidates)


# %% patience_from_pilots | right | filter the candidates
def patience_from_pilots(curves, candidates, tolerance):
    def enough(patience):
        kept = [c[ol.early_stopping(c, patience).best_epoch] for c in curves]
        return np.all(kept <= curves.min(axis=1) + tolerance)

    return min(filter(enough, candidates), default=max(candidates))


# %% patience_from_pilots | wrong | smallest candidate always returned
def patience_from_pilots(curves, candidates, tolerance):
    return broken_patience_from_pilots(curves, candidates, tolerance)


# %% patience_from_pilots | wrong | good enough for only some pilots
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        for c in curves:
            if c[ol.early_stopping(c, patience).best_epoch] - min(c) <= tolerance:
                return patience
    return max(candidates)


# %% patience_from_pilots | wrong | good enough only on average
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        missed = [c[ol.early_stopping(c, patience).best_epoch] - min(c) for c in curves]
        if np.mean(missed) <= tolerance:
            return patience
    return max(candidates)


# %% patience_from_pilots | wrong | tolerance not allowed for
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        if all(ol.early_stopping(c, patience).best_epoch == c.argmin() for c in curves):
            return patience
    return max(candidates)


# %% patience_from_pilots | wrong | largest candidate returned
def patience_from_pilots(curves, candidates, tolerance):
    low = curves.min()
    for patience in sorted(candidates):
        missed = [c[ol.early_stopping(c, patience).best_epoch] - low for c in curves]
        if max(missed) <= tolerance:
            return patience
    return max(candidates)


# %% patience_from_pilots | wrong | largest candidate returned
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        missed = [c[ol.early_stopping(c, patience).stop_epoch] - min(c) for c in curves]
        if max(missed) <= tolerance:
            return patience
    return max(candidates)


# %% patience_from_pilots | wrong | candidates assumed sorted
def patience_from_pilots(curves, candidates, tolerance):
    for patience in candidates:
        missed = [c[ol.early_stopping(c, patience).best_epoch] - min(c) for c in curves]
        if max(missed) <= tolerance:
            break
    return patience


# %% patience_from_pilots | wrong | a miss equal to the tolerance rejected
def patience_from_pilots(curves, candidates, tolerance):
    for patience in sorted(candidates):
        kept = [c[ol.early_stopping(c, patience).best_epoch] for c in curves]
        if max(kept - curves.min(axis=1)) < tolerance:
            return patience
    return max(candidates)


# %% balanced_holdout | right | the broken one, asked for a share
def balanced_holdout(y, n_val, rng):
    return broken_balanced_holdout(y, n_val // len(set(y)), rng)


# %% balanced_holdout | right | fill quotas in a shuffled order
def balanced_holdout(y, n_val, rng):
    room = dict.fromkeys(y, n_val / len(set(y)))
    held_out = [False] * len(y)
    for row in np.argsort(rng.random(len(y))):
        held_out[row] = room[y[row]] > 0
        room[y[row]] -= 1
    return held_out


# %% balanced_holdout | wrong | too much held out
def balanced_holdout(y, n_val, rng):
    return broken_balanced_holdout(y, n_val, rng)


# %% balanced_holdout | wrong | too few rows held out
def balanced_holdout(y, n_val, rng):
    return broken_balanced_holdout(y, n_val // 10, rng)


# %% balanced_holdout | wrong | classes not equally held out
def balanced_holdout(y, n_val, rng):
    return rng.permutation(len(y)) < n_val


# %% balanced_holdout | wrong | training rows marked
def balanced_holdout(y, n_val, rng):
    return ~broken_balanced_holdout(y, n_val // len(set(y)), rng)


# %% balanced_holdout | wrong | numbers instead of a mask
def balanced_holdout(y, n_val, rng):
    return np.flatnonzero(broken_balanced_holdout(y, n_val // len(set(y)), rng))


# %% balanced_holdout | wrong | choice does not follow rng
def balanced_holdout(y, n_val, rng):
    return broken_balanced_holdout(y, n_val // len(set(y)), np.random.default_rng(0))


# %% unseen_patient_rows | right | a set of shuffled names
def unseen_patient_rows(records, n_patients, rng):
    names = sorted({record.split("/")[1] for record in records})
    rng.shuffle(names)
    return [record.split("/")[1] in names[:n_patients] for record in records]


# %% unseen_patient_rows | right | scikit-learn's splitter
def unseen_patient_rows(records, n_patients, rng):
    from sklearn.model_selection import GroupShuffleSplit

    groups = [int(record.split("/")[-2][1:]) for record in records]
    seed = int(rng.integers(2**31))
    splitter = GroupShuffleSplit(1, test_size=n_patients, random_state=seed)
    _, rows = next(splitter.split(records, groups=groups))
    return np.isin(np.arange(len(records)), rows)


# %% unseen_patient_rows | wrong | one person on both sides
def unseen_patient_rows(records, n_patients, rng):
    return broken_unseen_patient_rows(records, n_patients, rng)


# %% unseen_patient_rows | wrong | wrong number of patients
def unseen_patient_rows(records, n_patients, rng):
    owners = [record.split("/")[1] for record in records]
    return np.isin(owners, rng.choice(owners, n_patients, replace=False))


# %% unseen_patient_rows | wrong | training rows marked
def unseen_patient_rows(records, n_patients, rng):
    owners = [record.split("/")[1] for record in records]
    return ~np.isin(owners, rng.permutation(np.unique(owners))[:n_patients])


# %% unseen_patient_rows | wrong | choice does not follow rng
def unseen_patient_rows(records, n_patients, rng):
    owners = [record.split("/")[1] for record in records]
    return np.isin(owners, np.random.permutation(np.unique(owners))[:n_patients])


# %% decaying_adam | wrong | biases decayed
def decaying_adam(model, lr, strength):
    groups = [
        {"params": [p], "weight_decay": strength * (p.ndim == 1)}
        for p in model.parameters()
    ]
    return torch.optim.Adam(groups, lr=lr)


# %% balanced_holdout | wrong | a size that is not an integer
def balanced_holdout(y, n_val, rng):
    held_out = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        rows = rng.permutation(np.flatnonzero(y == label))
        held_out[rows[: n_val / len(np.unique(y))]] = True
    return held_out


# %% unseen_patient_rows | wrong | no group held out
def unseen_patient_rows(records, n_patients, rng):
    owners = [record.split("/")[1] for record in records]
    return np.isin(
        owners, set(rng.choice(np.unique(owners), n_patients, replace=False))
    )
