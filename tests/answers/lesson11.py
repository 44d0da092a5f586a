# %% bias_and_variance | right | the variance is what the bias leaves
def bias_and_variance(predictions, truth):
    misses = predictions - truth
    bias = np.square(misses.mean(axis=0)).mean()
    return [bias, np.square(misses).mean() - bias]


# %% bias_and_variance | right | a place at a time
def bias_and_variance(predictions, truth):
    parts = [((p.mean() - t) ** 2, np.var(p)) for p, t in zip(predictions.T, truth)]
    return np.mean(parts, axis=0)


# %% bias_and_variance | wrong | bias and variance swapped
def bias_and_variance(predictions, truth):
    first = predictions.var(axis=0).mean()
    return first, np.mean((predictions.mean(axis=0) - truth) ** 2)


# %% bias_and_variance | wrong | whole error taken for the bias
def bias_and_variance(predictions, truth):
    first = np.mean((predictions - truth) ** 2)
    return first, predictions.var(axis=0).mean()


# %% bias_and_variance | wrong | bias averaged before squaring
def bias_and_variance(predictions, truth):
    first = np.mean(predictions - truth) ** 2
    return first, predictions.var(axis=0).mean()


# %% bias_and_variance | wrong | one average for the whole table
def bias_and_variance(predictions, truth):
    return np.mean((predictions.mean() - truth) ** 2), predictions.var()


# %% bias_and_variance | wrong | bias not squared
def bias_and_variance(predictions, truth):
    first = np.abs(predictions.mean(axis=0) - truth).mean()
    return first, predictions.var(axis=0).mean()


# %% bias_and_variance | wrong | variance across places
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, predictions.var()


# %% bias_and_variance | wrong | variance across places
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, predictions.var(axis=1).mean()


# %% bias_and_variance | wrong | variance measured from the truth
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, np.mean((predictions - truth) ** 2)


# %% bias_and_variance | wrong | standard deviation for variance
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, predictions.std(axis=0).mean()


# %% bias_and_variance | wrong | divided by one fit fewer
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, predictions.var(axis=0, ddof=1).mean()


# %% bias_and_variance | wrong | summed over the places
def bias_and_variance(predictions, truth):
    first = np.mean((predictions.mean(axis=0) - truth) ** 2)
    return first, predictions.var(axis=0).sum()


# %% errors_by_size | right | all the models first
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    models = {n: fit(X_train[:n], y_train[:n]) for n in sizes}
    train = [np.square(models[n](X_train) - y_train)[:n].mean() for n in sizes]
    return train, [np.square(models[n](X_val) - y_val).mean() for n in sizes]


# %% errors_by_size | right | a table, turned round
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    table = []
    for n in sizes:
        predict = fit(X_train[:n], y_train[:n])
        sets = [(X_train[:n], y_train[:n]), (X_val, y_val)]
        table.append([sum((y - predict(X)) ** 2) / len(y) for X, y in sets])
    return np.array(table).T


# %% errors_by_size | wrong | training error on rows left out
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.mean((predict(X_train) - y_train) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return train, val


# %% errors_by_size | wrong | validation set cut too
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val[:n]) - y_val[:n]) ** 2))
    return train, val


# %% errors_by_size | wrong | fitted to all the rows
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X_train, y_train)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return train, val


# %% errors_by_size | wrong | not the first rows
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[-n:], y_train[-n:]
        predict = fit(X, y)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return train, val


# %% errors_by_size | wrong | training and validation errors swapped
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return val, train


# %% errors_by_size | wrong | a pair for each size
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return list(zip(train, val))


# %% errors_by_size | wrong | sizes put in order
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sorted(sizes):
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.mean((predict(X) - y) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return train, val


# %% errors_by_size | wrong | sum instead of mean
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X, y = X_train[:n], y_train[:n]
        predict = fit(X, y)
        train.append(np.sum((predict(X) - y) ** 2))
        val.append(np.sum((predict(X_val) - y_val) ** 2))
    return train, val


# %% augment | right | a pixel at a time, copies beside their original
def augment(data, shifts):
    images, labels = [], []
    for image, label in zip(*data.train):
        for down, right in [*shifts, (0, 0)]:
            copy = np.zeros(image.shape, np.float32)
            for (i, j), pixel in np.ndenumerate(image):
                if 0 <= i + down < len(copy) and 0 <= j + right < len(copy[0]):
                    copy[i + down, j + right] = pixel
            images.append(copy)
            labels.append(label)
    return ol.Split(train=(images, labels), val=data.val)


# %% augment | right | roll, then blank what wrapped
def augment(data, shifts):
    X, y = data.train
    copies = [X]
    for down, right in shifts:
        copy = np.roll(X, (down, right), axis=(1, 2))
        copy[:, slice(down) if down >= 0 else slice(down, None)] = 0
        copy[:, :, slice(right) if right >= 0 else slice(right, None)] = 0
        copies.append(copy)
    return ol.Split((np.vstack(copies), np.hstack([y] * len(copies))), data.val)


# %% augment | wrong | validation set changed
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), grown(*data.val))


# %% augment | wrong | input changed in place
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    data.train = grown(*data.train)
    return data


# %% augment | wrong | wrong type or shape
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return grown(*data.train)


# %% augment | wrong | originals left out
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = []
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | wrong number of images
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X] * len(shifts)
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | images and labels differ in number
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), y

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | labels out of step
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, down, right))
        return np.concatenate(copies), np.repeat(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | pixels wrapped round
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(np.roll(X, (down, right), axis=(1, 2)))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | shifted the opposite way
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, -down, -right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | down and right swapped
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(X, right, down))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | shifts piled up
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(move(copies[-1], down, right))
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% augment | wrong | ready-made version called
def augment(data, shifts):
    def move(X, down, right):
        return np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)

    def grown(X, y):
        copies = [X]
        for down, right in shifts:
            copies.append(
                torch.nn.functional.pad(
                    torch.tensor(X), (right, -right, down, -down)
                ).numpy()
            )
        return np.concatenate(copies), np.tile(y, len(copies))

    return ol.Split(grown(*data.train), data.val)


# %% majority_vote | right | one-hot rows added up
def majority_vote(labels):
    return np.eye(labels.max() + 1)[labels].sum(axis=0).argmax(axis=1)


# %% majority_vote | right | plain lists
def majority_vote(labels):
    return [max(sorted(votes), key=votes.count) for votes in labels.T.tolist()]


# %% majority_vote | wrong | labels averaged
def majority_vote(labels):
    return labels.mean(axis=0).round()


# %% majority_vote | wrong | labels averaged
def majority_vote(labels):
    return np.median(labels, axis=0).astype(int)


# %% majority_vote | wrong | a vote for each member
def majority_vote(labels):
    return [np.bincount(row).argmax() for row in labels]


# %% majority_vote | wrong | count instead of label
def majority_vote(labels):
    return [np.bincount(votes).max() for votes in labels.T]


# %% majority_vote | wrong | position instead of label
def majority_vote(labels):
    return [np.unique(v, return_counts=True)[1].argmax() for v in labels.T]


# %% majority_vote | wrong | tie not given to the lowest label
def majority_vote(labels):
    return [max(votes, key=votes.count) for votes in labels.T.tolist()]


# %% majority_vote | wrong | ready-made version called
def majority_vote(labels):
    return torch.mode(torch.tensor(labels), 0).values


# %% majority_vote | wrong | a label that nobody voted for
def majority_vote(labels):
    return np.argmax([(labels == digit).sum(axis=0) for digit in range(10)], axis=0)


# %% errors_by_size | wrong | training set stays cut
def errors_by_size(fit, X_train, y_train, X_val, y_val, sizes):
    train, val = [], []
    for n in sizes:
        X_train, y_train = X_train[:n], y_train[:n]
        predict = fit(X_train, y_train)
        train.append(np.mean((predict(X_train) - y_train) ** 2))
        val.append(np.mean((predict(X_val) - y_val) ** 2))
    return train, val


# %% augment | wrong | a blank copy
def augment(data, shifts):
    X, y = data.train
    copies = [X]
    for down, right in shifts:
        copy = np.roll(X, (down, right), axis=(1, 2))
        copy[:, slice(down) if down > 0 else slice(down, None)] = 0
        copy[:, :, slice(right) if right > 0 else slice(right, None)] = 0
        copies.append(copy)
    return ol.Split((np.vstack(copies), np.tile(y, len(copies))), data.val)


# %% augment | wrong | space not left empty
def augment(data, shifts):
    X, y = data.train
    copies = [X]
    for down, right in shifts:
        copy = np.roll(X, (down, right), axis=(1, 2))
        copy[:, : max(down, 0)] = 0
        copy[:, :, : max(right, 0)] = 0
        copies.append(copy)
    return ol.Split((np.vstack(copies), np.tile(y, len(copies))), data.val)


# %% augment | wrong | pixels cut to whole numbers
def augment(data, shifts):
    X, y = data.train
    copies = [X]
    for down, right in shifts:
        copy = np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right)
        copies.append(copy.astype(int))
    return ol.Split((np.vstack(copies), np.tile(y, len(copies))), data.val)


# %% augment | wrong | wrong type or shape
def augment(data, shifts):
    X, y = data.train
    copies = [X]
    for down, right in shifts:
        copies.append(np.eye(X.shape[1], k=-down) @ X @ np.eye(X.shape[2], k=right))
    return ol.Split((np.array(copies), np.tile(y, len(copies))), data.val)
