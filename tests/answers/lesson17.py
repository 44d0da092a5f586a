# %% rows_needed | right | one formula
def rows_needed(recall, margin, share):
    import math

    return math.ceil(4 * recall * (1 - recall) / margin**2 / share)


# %% rows_needed | right | try every size
def rows_needed(recall, margin, share):
    sizes = np.arange(1, 40_000)
    return sizes[2 * standard_error(recall, sizes * share) <= margin][0]


# %% rows_needed | wrong | rarity ignored
def rows_needed(recall, margin, share):
    return np.ceil(4 * recall * (1 - recall) / margin**2)


# %% rows_needed | wrong | fewer rows for a rarer class
def rows_needed(recall, margin, share):
    return np.ceil(4 * recall * (1 - recall) / margin**2 * share)


# %% rows_needed | wrong | margin is not two standard errors
def rows_needed(recall, margin, share):
    return np.ceil(recall * (1 - recall) / margin**2 / share)


# %% rows_needed | wrong | square root forgotten
def rows_needed(recall, margin, share):
    return np.ceil(2 * recall * (1 - recall) / margin / share)


# %% rows_needed | wrong | not rounded up
def rows_needed(recall, margin, share):
    return round(4 * recall * (1 - recall) / margin**2 / share)


# %% rows_needed | wrong | half the rows needed
def rows_needed(recall, margin, share):
    return np.ceil(2 * recall * (1 - recall) / margin**2 / share)


# %% rows_needed | wrong | rounded too early
def rows_needed(recall, margin, share):
    in_class = np.ceil(4 * recall * (1 - recall) / margin**2)
    return np.ceil(in_class / share)


# %% resampled_gains | right | every resample at once, from each group's total
def resampled_gains(old, new, groups, repeats, rng):
    _, number, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    drawn = rng.integers(len(sizes), size=(repeats, len(sizes)))
    return np.bincount(number, old - new)[drawn].sum(1) / sizes[drawn].sum(1)


# %% resampled_gains | right | weights from a multinomial
def resampled_gains(old, new, groups, repeats, rng):
    labels, number = np.unique(groups, return_inverse=True)
    times = rng.multinomial(len(labels), np.ones(len(labels)) / len(labels), repeats)
    return [row[number] @ (old - new) / row[number].sum() for row in times]


# %% resampled_gains | wrong | every resample the same
def resampled_gains(old, new, groups, repeats, rng):
    return [(old - new)[rng.permutation(len(old))].mean() for _ in range(repeats)]


# %% resampled_gains | wrong | gain has the wrong sign
def resampled_gains(old, new, groups, repeats, rng):
    labels = np.unique(groups)
    draws = rng.choice(labels, (repeats, len(labels)))
    return [np.hstack([(new - old)[groups == g] for g in d]).mean() for d in draws]


# %% resampled_gains | wrong | a group drawn twice counts once
def resampled_gains(old, new, groups, repeats, rng):
    labels = np.unique(groups)
    draws = rng.choice(labels, (repeats, len(labels)))
    return [(old - new)[np.isin(groups, drawn)].mean() for drawn in draws]


# %% resampled_gains | wrong | mean of the groups' means
def resampled_gains(old, new, groups, repeats, rng):
    means = pd.Series(old - new).groupby(groups).mean()
    return rng.choice(means, (repeats, len(means))).mean(axis=1)


# %% resampled_gains | wrong | as many groups drawn as there are rows
def resampled_gains(old, new, groups, repeats, rng):
    draws = rng.choice(np.unique(groups), (repeats, len(groups)))
    return [np.hstack([(old - new)[groups == g] for g in d]).mean() for d in draws]


# %% resampled_gains | wrong | models resampled separately
def resampled_gains(old, new, groups, repeats, rng):
    def resampled(losses):
        drawn = rng.choice(np.unique(groups), len(set(groups)))
        return np.hstack([losses[groups == g] for g in drawn]).mean()

    return [resampled(old) - resampled(new) for _ in range(repeats)]


# %% resampled_gains | wrong | rows resampled, not groups
def resampled_gains(old, new, groups, repeats, rng):
    return rng.choice(old - new, (repeats, len(old))).mean(axis=1)


# %% resampled_gains | wrong | groups drawn with unequal chances
def resampled_gains(old, new, groups, repeats, rng):
    draws = rng.choice(groups, (repeats, len(set(groups))))
    return [np.hstack([(old - new)[groups == g] for g in d]).mean() for d in draws]


# %% resampled_gains | wrong | resamples not drawn from rng
def resampled_gains(old, new, groups, repeats, rng):
    labels = np.unique(groups)
    draws = np.random.choice(labels, (repeats, len(labels)))
    return [np.hstack([(old - new)[groups == g] for g in d]).mean() for d in draws]


# %% resampled_gains | wrong | divided by the original number of rows
def resampled_gains(old, new, groups, repeats, rng):
    totals = [np.sum((old - new)[groups == label]) for label in np.unique(groups)]
    return rng.choice(totals, (repeats, len(totals))).sum(axis=1) / len(groups)


# %% resampled_gains | wrong | no resample holds every group
def resampled_gains(old, new, groups, repeats, rng):
    drawn = rng.choice(np.unique(groups), repeats)
    return np.array([(old - new)[groups == label].mean() for label in drawn])


# %% resampled_gains | wrong | a gain is NaN
def resampled_gains(old, new, groups, repeats, rng):
    count, gains = len(np.unique(groups)), []
    for _ in range(repeats):
        drawn = rng.integers(count, size=count)
        rows = np.concatenate([np.flatnonzero(groups == label) for label in drawn])
        gains.append((old - new)[rows].mean())
    return np.array(gains)


# %% search_luck | right | counts, and Python's max
def search_luck(correct, folds):
    columns, total = list(correct.T), 0
    for choose, judge in folds:
        winner = max(columns, key=lambda column: column[choose].sum())
        total += winner[judge].sum() / len(judge)
    return max(map(np.mean, columns)) - total / len(folds)


# %% search_luck | right | the luck in each fold, averaged
def search_luck(correct, folds):
    best = correct.mean(0).max()
    return np.mean(
        [best - correct[j].mean(0)[correct[c].sum(0).argmax()] for c, j in folds]
    )


# %% search_luck | wrong | winner picked on all the rows
def search_luck(correct, folds):
    winner = correct[:, correct.mean(0).argmax()]
    return winner.mean() - np.mean([winner[judge].mean() for _, judge in folds])


# %% search_luck | wrong | picked and scored on the same rows
def search_luck(correct, folds):
    scores = [correct[judge].mean(0).max() for _, judge in folds]
    return correct.mean(0).max() - np.mean(scores)


# %% search_luck | wrong | choosing and judging rows swapped
def search_luck(correct, folds):
    scores = [correct[j, correct[c].mean(0).argmax()].mean() for j, c in folds]
    return correct.mean(0).max() - np.mean(scores)


# %% search_luck | wrong | all of the lead called luck
def search_luck(correct, folds):
    return correct.mean(0).max() - correct.mean()


# %% search_luck | wrong | best score taken from the folds
def search_luck(correct, folds):
    drops = []
    for choose, judge in folds:
        winner = correct[:, correct[choose].mean(0).argmax()]
        drops.append(winner[choose].mean() - winner[judge].mean())
    return np.mean(drops)


# %% search_luck | wrong | honest score returned
def search_luck(correct, folds):
    return np.mean([correct[j, correct[c].mean(0).argmax()].mean() for c, j in folds])


# %% search_luck | wrong | luck has the wrong sign
def search_luck(correct, folds):
    scores = [correct[j, correct[c].mean(0).argmax()].mean() for c, j in folds]
    return np.mean(scores) - correct.mean(0).max()


# %% search_luck | wrong | larger folds count for more
def search_luck(correct, folds):
    marks = []
    for choose, judge in folds:
        marks.extend(correct[judge, correct[choose].mean(axis=0).argmax()])
    return correct.mean(axis=0).max() - np.mean(marks)


# %% search_luck | wrong | tie given to the last candidate
def search_luck(correct, folds):
    scores = []
    for choose, judge in folds:
        winner = np.argsort(correct[choose].mean(axis=0), kind="stable")[-1]
        scores.append(correct[judge, winner].mean())
    return correct.mean(axis=0).max() - np.mean(scores)


# %% skill | right | balanced accuracy, stretched
def skill(y_true, y_pred):
    recalls = [np.mean(y_pred[y_true == label] == label) for label in (0, 1)]
    return 2 * np.mean(recalls) - 1


# %% skill | right | Cohen's kappa
def skill(y_true, y_pred):
    p, q = y_true.mean(), y_pred.mean()
    by_chance = p * q + (1 - p) * (1 - q)
    return (np.mean(y_true == y_pred) - by_chance) / (1 - by_chance)


# %% skill | right | the Matthews correlation
def skill(y_true, y_pred):
    return np.corrcoef(y_true, y_pred)[0, 1] if y_pred.std() else 0


# %% skill | wrong | accuracy, which a constant can win
def skill(y_true, y_pred):
    constant = max(y_true.mean(), 1 - y_true.mean())
    return (np.mean(y_true == y_pred) - constant) / (1 - constant)


# %% skill | wrong | recall, which always saying yes wins
def skill(y_true, y_pred):
    return y_pred[y_true == 1].mean()


# %% skill | wrong | precision, which ignores the misses
def skill(y_true, y_pred):
    from sklearn.metrics import precision_score

    return precision_score(y_true, y_pred)


# %% skill | wrong | F1, which rewards always saying yes
def skill(y_true, y_pred):
    from sklearn.metrics import f1_score

    return f1_score(y_true, y_pred)


# %% skill | wrong | balanced accuracy not rescaled
def skill(y_true, y_pred):
    from sklearn.metrics import balanced_accuracy_score

    return balanced_accuracy_score(y_true, y_pred)


# %% skill | wrong | no score for these predictions
def skill(y_true, y_pred):
    return np.corrcoef(y_true, y_pred)[0, 1]


# %% skill | wrong | perfect predictions do not score 1
def skill(y_true, y_pred):
    return np.cov(y_true, y_pred)[0, 1]


# %% skill | wrong | guessing does not score 0
def skill(y_true, y_pred):
    return np.sqrt(y_pred[y_true == 1].mean() * (1 - y_pred[y_true == 0].mean()))


# %% skill | wrong | a better prediction scores no higher
def skill(y_true, y_pred):
    return float((y_true == y_pred).all())
