# %% robust_accuracy | right | a running verdict
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        trusted &= predict(change(images)) == labels
    return trusted.mean()


# %% robust_accuracy | right | a set of failures
def robust_accuracy(predict, images, labels, changes):
    failed = set()
    for version in [images, *(change(images) for change in changes)]:
        failed.update(np.flatnonzero(predict(version) != labels))
    return 1 - len(failed) / len(labels)


# %% robust_accuracy | wrong | accuracy averaged over the changes
def robust_accuracy(predict, images, labels, changes):
    versions = [images, *(change(images) for change in changes)]
    return np.mean([predict(version) == labels for version in versions])


# %% robust_accuracy | wrong | accuracy under the worst change
def robust_accuracy(predict, images, labels, changes):
    versions = [images, *(change(images) for change in changes)]
    return min(np.mean(predict(version) == labels) for version in versions)


# %% robust_accuracy | wrong | right once taken for right always
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        trusted |= predict(change(images)) == labels
    return trusted.mean()


# %% robust_accuracy | wrong | unchanged images not tried
def robust_accuracy(predict, images, labels, changes):
    trusted = np.ones(len(labels), dtype=bool)
    for change in changes:
        trusted &= predict(change(images)) == labels
    return trusted.mean()


# %% robust_accuracy | wrong | steady taken for right
def robust_accuracy(predict, images, labels, changes):
    trusted = np.ones(len(labels), dtype=bool)
    for change in changes:
        trusted &= predict(change(images)) == predict(images)
    return trusted.mean()


# %% robust_accuracy | wrong | changes piled up
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        images = change(images)
        trusted &= predict(images) == labels
    return trusted.mean()


# %% robust_accuracy | wrong | only the last change counted
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        trusted = predict(change(images)) == labels
    return trusted.mean()


# %% robust_accuracy | wrong | a count instead of a share
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        trusted &= predict(change(images)) == labels
    return trusted.sum()


# %% robust_accuracy | wrong | changed images not tried
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        change(images)
        trusted &= predict(images) == labels
    return trusted.mean()


# %% robust_accuracy | wrong | only the first change counted
def robust_accuracy(predict, images, labels, changes):
    trusted = predict(images) == labels
    for change in changes:
        trusted &= predict(change(images)) == labels
        return trusted.mean()


# %% robust_accuracy | wrong | predict not given an array of images
def robust_accuracy(predict, images, labels, changes):
    trusted = 0
    for image, label in zip(images, labels):
        versions = [image, *(change(image) for change in changes)]
        trusted += all(predict(version) == label for version in versions)
    return trusted / len(labels)


# %% cue_conflict | right | assign through the mask
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | right | an image at a time
def cue_conflict(predict, images, labels, region, donors):
    verdicts = []
    for image, label, donor in zip(images, labels, donors):
        if label != labels[donor]:
            pasted = image * ~region + images[donor] * region
            verdicts.append(predict(pasted[None])[0] == labels[donor])
    return sum(verdicts) / len(verdicts)


# %% cue_conflict | wrong | agreeing clues counted
def cue_conflict(predict, images, labels, region, donors):
    return np.mean(predict(np.where(region, images[donors], images)) == labels[donors])


# %% cue_conflict | wrong | only images that are their own donor left out
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = donors != np.arange(len(donors))
    return np.mean(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | divided by all the images
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(counts & (predict(pasted) == labels[donors]))


# %% cue_conflict | wrong | any wrong answer blamed on the region
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) != labels[counts])


# %% cue_conflict | wrong | accuracy instead of reliance
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) == labels[counts])


# %% cue_conflict | wrong | region not pasted
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = 0
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | region not pasted
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(images[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | donor's pixels outside the region
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, ~region] = images[donors][:, ~region]
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | donor's pixels outside the region
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(images[donors][counts]) == labels[donors][counts])


# %% cue_conflict | wrong | a count instead of a share
def cue_conflict(predict, images, labels, region, donors):
    pasted = images.copy()
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.sum(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | input changed in place
def cue_conflict(predict, images, labels, region, donors):
    pasted = images
    pasted[:, region] = images[donors][:, region]
    counts = labels != labels[donors]
    return np.mean(predict(pasted[counts]) == labels[donors][counts])


# %% cue_conflict | wrong | confused answers left out
def cue_conflict(predict, images, labels, region, donors):
    answers, given = predict(np.where(region, images[donors], images)), labels[donors]
    counted = (given != labels) & ((answers == given) | (answers == labels))
    return np.mean(answers[counted] == given[counted])


# %% cue_conflict | wrong | predict not given an array of images
def cue_conflict(predict, images, labels, region, donors):
    verdicts = []
    for image, label, donor in zip(images, labels, donors):
        if label != labels[donor]:
            pasted = np.where(region, images[donor], image)
            verdicts.append(predict(pasted) == labels[donor])
    return np.mean(verdicts)


# %% calibration_error | right | a loop over the edges
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        if inside.any():
            gaps.append(abs(confidence[inside].mean() - right[inside].mean()))
            sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | right | a weighted histogram
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    excess, _ = np.histogram(confidence, bins, (0, 1), weights=confidence - right)
    return np.abs(excess).sum() / len(labels)


# %% calibration_error | wrong | too sure and too modest cancelled
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        if inside.any():
            gaps.append(confidence[inside].mean() - right[inside].mean())
            sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | wrong | too sure and too modest cancelled
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    return abs(confidence.mean() - right.mean())


# %% calibration_error | wrong | every bin counted equally
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        if inside.any():
            gaps.append(abs(confidence[inside].mean() - right[inside].mean()))
            sizes.append(inside.sum())
    return np.mean(gaps)


# %% calibration_error | wrong | each image judged alone
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    return np.abs(confidence - right).mean()


# %% calibration_error | wrong | confidence read from the true label
def calibration_error(probabilities, labels, bins):
    confidence = probabilities[np.arange(len(labels)), labels]
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        if inside.any():
            gaps.append(abs(confidence[inside].mean() - right[inside].mean()))
            sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | wrong | middle of the bin taken for its confidence
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        if inside.any():
            gaps.append(abs((low + high) / 2 - right[inside].mean()))
            sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | wrong | the result is NaN
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low < confidence) & (confidence <= high)
        gaps.append(abs(confidence[inside].mean() - right[inside].mean()))
        sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | wrong | confidence of 1 not in the last bin
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    edges = np.linspace(0, 1, bins + 1)
    gaps, sizes = [], []
    for low, high in np.column_stack([edges[:-1], edges[1:]]):
        inside = (low <= confidence) & (confidence < high)
        if inside.any():
            gaps.append(abs(confidence[inside].mean() - right[inside].mean()))
            sizes.append(inside.sum())
    return np.dot(gaps, sizes) / len(labels)


# %% calibration_error | wrong | confidence of 1 not in the last bin
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    excess = np.bincount((confidence * bins).astype(int), confidence - right)
    return np.abs(excess).sum() / len(labels)


# %% calibration_error | wrong | weights do not add up to 1
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    excess, _ = np.histogram(confidence, bins, (0, 1), weights=confidence - right)
    return np.mean(abs(excess) / len(labels))


# %% calibration_error | wrong | last bin left out
def calibration_error(probabilities, labels, bins):
    confidence = probabilities.max(axis=1)
    right = probabilities.argmax(axis=1) == labels
    number = np.digitize(confidence, np.linspace(0, 1, bins + 1))
    excess = [np.sum((confidence - right)[number == each]) for each in range(bins)]
    return np.abs(excess).sum() / len(labels)


# %% choose_temperature | right | a list of losses
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits, labels = torch.tensor(val_logits), torch.tensor(y_val)
    losses = [F.cross_entropy(logits / t, labels).item() for t in temperatures]
    return temperatures[np.argmin(losses)]


# %% choose_temperature | right | the likeliest labels, in NumPy
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    def likelihood(temperature):
        chances = softmax(val_logits / temperature)
        return np.log(chances[np.arange(len(y_val)), y_val]).sum()

    return max(temperatures, key=likelihood)


# %% choose_temperature | wrong | temperature chosen on the training set
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits, labels = torch.tensor(train_logits), torch.tensor(y_train)
    losses = [F.cross_entropy(logits / t, labels).item() for t in temperatures]
    return temperatures[np.argmin(losses)]


# %% choose_temperature | wrong | training set mixed in
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits = torch.tensor(np.vstack([train_logits, val_logits]))
    labels = torch.tensor(np.append(y_train, y_val))
    losses = [F.cross_entropy(logits / t, labels).item() for t in temperatures]
    return temperatures[np.argmin(losses)]


# %% choose_temperature | wrong | multiplied by the temperature
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits, labels = torch.tensor(val_logits), torch.tensor(y_val)
    losses = [F.cross_entropy(logits * t, labels).item() for t in temperatures]
    return temperatures[np.argmin(losses)]


# %% choose_temperature | wrong | first temperature always wins
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    return max(
        temperatures, key=lambda t: np.mean((val_logits / t).argmax(axis=1) == y_val)
    )


# %% choose_temperature | wrong | lowest temperature always wins
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    rows = np.arange(len(y_val))
    return max(temperatures, key=lambda t: softmax(val_logits / t)[rows, y_val].mean())


# %% choose_temperature | wrong | lowest temperature always wins
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits, labels = torch.tensor(val_logits), torch.tensor(y_val)
    losses = [F.cross_entropy(logits / t, labels).item() for t in temperatures]
    return temperatures[np.argmax(losses)]


# %% choose_temperature | wrong | position instead of temperature
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    logits, labels = torch.tensor(val_logits), torch.tensor(y_val)
    losses = [F.cross_entropy(logits / t, labels).item() for t in temperatures]
    return np.argmin(losses)


# %% choose_temperature | wrong | probabilities divided by the temperature
def choose_temperature(train_logits, y_train, val_logits, y_val, temperatures):
    chances, labels = torch.tensor(val_logits).softmax(1), torch.tensor(y_val)
    return min(temperatures, key=lambda t: F.cross_entropy(chances / t, labels))
