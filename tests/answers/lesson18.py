# %% split_like_use | right | a row at a time
def split_like_use(person, day, strangers, first_day):
    rows = list(zip(person, day, strict=True))
    return (
        [who not in strangers and when < first_day for who, when in rows],
        [who in strangers and when >= first_day for who, when in rows],
    )


# %% split_like_use | right | count the ways in which a row is new
def split_like_use(person, day, strangers, first_day):
    ways = pd.Series(person).isin(strangers).astype(int) + (day >= first_day)
    return ways == 0, ways == 2


# %% split_like_use | wrong | people on both sides
def split_like_use(person, day, strangers, first_day):
    return day < first_day, day >= first_day


# %% split_like_use | wrong | dates ignored
def split_like_use(person, day, strangers, first_day):
    return ~np.isin(person, strangers), np.isin(person, strangers)


# %% split_like_use | wrong | trained on all the other rows
def split_like_use(person, day, strangers, first_day):
    val = np.isin(person, strangers) & (day >= first_day)
    return ~val, val


# %% split_like_use | wrong | validated on all the other rows
def split_like_use(person, day, strangers, first_day):
    train = ~np.isin(person, strangers) & (day < first_day)
    return train, ~train


# %% split_like_use | wrong | first day on the wrong side
def split_like_use(person, day, strangers, first_day):
    new, late = np.isin(person, strangers), day > first_day
    return ~new & ~late, new & late


# %% split_like_use | wrong | training and validation swapped
def split_like_use(person, day, strangers, first_day):
    new, late = np.isin(person, strangers), day >= first_day
    return new & late, ~new & ~late


# %% split_like_use | wrong | trained on the strangers' earlier rows
def split_like_use(person, day, strangers, first_day):
    stranger, late = np.isin(person, strangers), day >= first_day
    return ~late, stranger & late


# %% split_like_use | wrong | trained on rows from the period of use
def split_like_use(person, day, strangers, first_day):
    stranger, late = np.isin(person, strangers), day >= first_day
    return ~stranger, stranger & late


# %% interval_score | right | three cases
def interval_score(low, high, actual):
    if actual < low:
        return high - low + 10 * (low - actual)
    if actual > high:
        return high - low + 10 * (actual - high)
    return high - low


# %% interval_score | right | the nearest point of the interval
def interval_score(low, high, actual):
    return high - low + 10 * abs(actual - np.clip(actual, low, high))


# %% interval_score | wrong | width left out
def interval_score(low, high, actual):
    return 10 * max(low - actual, actual - high, 0)


# %% interval_score | wrong | misses on one side only
def interval_score(low, high, actual):
    return high - low + 10 * max(actual - high, 0)


# %% interval_score | wrong | miss measured from the wrong place
def interval_score(low, high, actual):
    missed = not low <= actual <= high
    return high - low + 10 * missed * abs(actual - (low + high) / 2)


# %% interval_score | wrong | miss measured from the wrong place
def interval_score(low, high, actual):
    return high - low + 10 * abs(actual - (low + high) / 2)


# %% interval_score | wrong | miss charged at the wrong rate
def interval_score(low, high, actual):
    return high - low + max(low - actual, actual - high, 0)


# %% interval_score | wrong | distance counted inside the interval
def interval_score(low, high, actual):
    return high - low + 10 * max(low - actual, actual - high)


# %% interval_score | wrong | a miss lowers the score
def interval_score(low, high, actual):
    return high - low + 10 * (actual - np.clip(actual, low, high))


# %% conclusions | right | a constant, and no faults
def conclusions():
    case = open_case(3)
    y = case.table[case.outcome]
    return case.conclude({}, [y.mean()] * len(case.new_rows), [y.std(), 2 * y.std()])


# %% conclusions | right | a list of faults, and a column of predictions
def conclusions():
    case = open_case("3")
    faults = ["Repeated rows ", "too much capacity"]
    return case.conclude(faults, case.new_rows[["editing_fee"]], np.array([1, 2]))


# %% conclusions | wrong | wrong type or shape
def conclusions():
    return {}, np.zeros(len(open_case(3).new_rows)), (1, 2)


# %% conclusions | wrong | faults not as listed
def conclusions():
    case = open_case(3)
    return case.conclude({"drift": ["sent_on"]}, case.new_rows["tables"], (1, 2))


# %% conclusions | wrong | no such column
def conclusions():
    case = open_case(3)
    return case.conclude({"drift in time": ["date"]}, case.new_rows["tables"], (1, 2))


# %% conclusions | wrong | not one prediction for each new row
def conclusions():
    case = open_case(3)
    return case.conclude({}, case.new_rows.dropna()["tables"], (1, 2))


# %% conclusions | wrong | not one prediction for each new row
def conclusions():
    case = open_case(3)
    return case.conclude({}, case.new_rows["repeated_pct"], (1, 2))


# %% conclusions | wrong | not an interval
def conclusions():
    case = open_case(3)
    return case.conclude({}, case.new_rows["tables"], (2, 1))
