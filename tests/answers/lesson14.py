# %% choose_leaf_size | right | a loop from the largest size down
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    mean = {size: sum(row) / len(row) for size, row in zip(sizes, val_scores)}
    for size in sorted(sizes, reverse=True):
        if max(mean.values()) - mean[size] <= tolerance:
            return size


# %% choose_leaf_size | right | a Series indexed by size
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = pd.DataFrame(val_scores, index=sizes).mean(axis="columns")
    return means[means + tolerance >= means.max()].index.max()


# %% choose_leaf_size | wrong | chosen by training score
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = train_scores.mean(axis=1)
    return np.array(sizes)[means >= means.max() - tolerance].max()


# %% choose_leaf_size | wrong | chosen by the gap
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    return sizes[(train_scores - val_scores).mean(axis=1).argmin()]


# %% choose_leaf_size | wrong | R² read as an error
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return np.array(sizes)[means <= means.min() + tolerance].max()


# %% choose_leaf_size | wrong | simpler tree passed over
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    return sizes[val_scores.mean(axis=1).argmax()]


# %% choose_leaf_size | wrong | small leaves taken for simple
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return np.array(sizes)[means >= means.max() - tolerance].min()


# %% choose_leaf_size | wrong | judged by its luckiest split
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    best = val_scores.max(axis=1)
    return np.array(sizes)[best >= best.max() - tolerance].max()


# %% choose_leaf_size | wrong | sizes assumed to be sorted
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return np.array(sizes)[means >= means.max() - tolerance][-1]


# %% choose_leaf_size | wrong | position returned for the size
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return np.argmax(sizes * (means >= means.max() - tolerance))


# %% choose_leaf_size | wrong | largest leaves always chosen
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return np.array(sizes)[means - means.max() <= tolerance].max()


# %% choose_leaf_size | wrong | no size passed your test
def choose_leaf_size(sizes, train_scores, val_scores, tolerance):
    means = val_scores.mean(axis=1)
    return max(s for s, mean in zip(sizes, means) if mean > means.max() - tolerance)


# %% audit_split | right | the lesson's groups, over both tables
def audit_split(train, val, target, group):
    numbers = same_inputs(pd.concat([train, val]).drop(columns=[target, group]))
    repeated = np.isin(numbers.iloc[len(train) :], numbers.iloc[: len(train)])
    return repeated.mean(), np.isin(val[group], train[group]).mean()


# %% audit_split | right | sets of rows written as text
def audit_split(train, val, target, group):
    def rows(table):
        return [str(list(row)) for row in table.drop(columns=[target, group]).values]

    seen, ids = set(rows(train)), set(train[group])
    repeated = sum(row in seen for row in rows(val))
    return [repeated / len(val), sum(i in ids for i in val[group]) / len(val)]


# %% audit_split | wrong | target compared too
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=group).drop_duplicates())
    return len(matched) / len(val), val[group].isin(train[group]).mean()


# %% audit_split | wrong | id compared too
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=target).drop_duplicates())
    return len(matched) / len(val), val[group].isin(train[group]).mean()


# %% audit_split | wrong | rows with blanks never match
def audit_split(train, val, target, group):
    old, new = (table.drop(columns=[target, group]) for table in (train, val))
    repeated = [(old == row).all(axis=1).any() for _, row in new.iterrows()]
    return np.mean(repeated), val[group].isin(train[group]).mean()


# %% audit_split | wrong | columns matched one at a time
def audit_split(train, val, target, group):
    inputs = train.columns.drop([target, group])
    repeated = np.all([val[column].isin(train[column]) for column in inputs], axis=0)
    return repeated.mean(), val[group].isin(train[group]).mean()


# %% audit_split | wrong | a row counted once for each match
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=[target, group]))
    return len(matched) / len(val), val[group].isin(train[group]).mean()


# %% audit_split | wrong | repeats within validation counted
def audit_split(train, val, target, group):
    repeated = pd.concat([train, val]).drop(columns=[target, group]).duplicated()
    return repeated.iloc[len(train) :].mean(), val[group].isin(train[group]).mean()


# %% audit_split | wrong | distinct values counted, not rows
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=[target, group]).drop_duplicates())
    ids = set(val[group])
    return len(matched) / len(val), len(ids & set(train[group])) / len(ids)


# %% audit_split | wrong | share of the training rows
def audit_split(train, val, target, group):
    matched = train.merge(val.drop(columns=[target, group]).drop_duplicates())
    return len(matched) / len(train), train[group].isin(val[group]).mean()


# %% audit_split | wrong | counts for shares
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=[target, group]).drop_duplicates())
    return len(matched), val[group].isin(train[group]).sum()


# %% audit_split | wrong | repeated and shared swapped
def audit_split(train, val, target, group):
    matched = val.merge(train.drop(columns=[target, group]).drop_duplicates())
    return val[group].isin(train[group]).mean(), len(matched) / len(val)


# %% audit_split | wrong | a blank taken for 0
def audit_split(train, val, target, group):
    inputs = train.columns.drop([target, group])
    matched = val[inputs].fillna(0).merge(train[inputs].fillna(0).drop_duplicates())
    return len(matched) / len(val), val[group].isin(train[group]).mean()


# %% audit_split | wrong | ids looked up among the row labels
def audit_split(train, val, target, group):
    inputs = train.columns.drop([target, group])
    matched = val[inputs].merge(train[inputs].drop_duplicates())
    return len(matched) / len(val), np.mean([one in train[group] for one in val[group]])


# %% backtest | right | lists
def backtest(table, today):
    return [day < today for day in table.known], [day >= today for day in table.asked]


# %% backtest | right | arrays, by ruling rows out
def backtest(table, today):
    asked, known = table[["asked", "known"]].to_numpy().T
    waiting = (asked < today) & (known >= today)
    return (asked < today) & ~waiting, (known >= today) & ~waiting


# %% backtest | wrong | trained on outcomes that had not arrived
def backtest(table, today):
    return table["asked"] < today, table["asked"] >= today


# %% backtest | wrong | validated on rows from before the model
def backtest(table, today):
    train = table["known"] < today
    return train, ~train


# %% backtest | wrong | today on the wrong side
def backtest(table, today):
    return table["known"] <= today, table["asked"] > today


# %% backtest | wrong | past and future swapped
def backtest(table, today):
    return table["asked"] >= today, table["known"] < today


# %% backtest | wrong | row numbers for True and False
def backtest(table, today):
    return table.index[table["known"] < today], table.index[table["asked"] >= today]


# %% backtest | wrong | validated on one day only
def backtest(table, today):
    return table.known < today, table.asked == today


# %% backtest | wrong | trained on outcomes that had not arrived
def backtest(table, today):
    return table["asked"] <= today, table["asked"] >= today


# %% score_alone | right | a dict of lists
def score_alone(train, val, column, target):
    seen = {}
    for value, outcome in zip(train[column], train[target]):
        seen.setdefault(str(value), []).append(outcome)
    predicted = [np.mean(seen.get(str(value), train[target])) for value in val[column]]
    return r_squared(val[target], predicted)


# %% score_alone | right | a merge, and R² written out
def score_alone(train, val, column, target):
    means = train.groupby(column, dropna=False).agg(guess=(target, "mean"))
    joined = val.merge(means.reset_index(), on=column, how="left")
    misses = joined[target] - joined["guess"].fillna(train[target].mean())
    return 1 - (misses**2).mean() / joined[target].var(ddof=0)


# %% score_alone | wrong | column scored on its training rows
def score_alone(train, val, column, target):
    predicted = train.groupby(column, dropna=False)[target].transform("mean")
    return r_squared(train[target], predicted)


# %% score_alone | wrong | validation targets in the means
def score_alone(train, val, column, target):
    means = pd.concat([train, val]).groupby(column, dropna=False)[target].mean()
    return r_squared(val[target], val[column].map(means))


# %% score_alone | wrong | blanks not treated as a value
def score_alone(train, val, column, target):
    means = train.groupby(column)[target].mean()
    return r_squared(val[target], val[column].map(means).fillna(train[target].mean()))


# %% score_alone | wrong | unseen values get no prediction
def score_alone(train, val, column, target):
    means = train.groupby(column, dropna=False)[target].mean()
    return r_squared(val[target], val[column].map(means))


# %% score_alone | wrong | wrong guess for unseen values
def score_alone(train, val, column, target):
    means = train.groupby(column, dropna=False)[target].mean()
    return r_squared(val[target], val[column].map(means).fillna(means.mean()))


# %% score_alone | wrong | targets and predictions swapped
def score_alone(train, val, column, target):
    means = train.groupby(column, dropna=False)[target].mean()
    return r_squared(val[column].map(means).fillna(train[target].mean()), val[target])


# %% score_alone | wrong | variance divided by one row fewer
def score_alone(train, val, column, target):
    means = train.groupby(column, dropna=False)[target].mean()
    predicted = val[column].map(means).fillna(train[target].mean())
    return 1 - ((val[target] - predicted) ** 2).mean() / val[target].var()


# %% score_alone | wrong | wrong guess for unseen values
def score_alone(train, val, column, target):
    means = train.groupby(column)[target].mean()
    return r_squared(val[target], val[column].map(means).fillna(0))
