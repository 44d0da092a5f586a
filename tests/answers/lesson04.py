# %% polynomial_features | right | a list of columns
def polynomial_features(x, degree):
    return np.array([x**k for k in range(degree + 1)]).T


# %% polynomial_features | right | broadcasting
def polynomial_features(x, degree):
    return x[:, None] ** np.arange(degree + 1)


# %% polynomial_features | right | plain lists
def polynomial_features(x, degree):
    return [[value**k for k in range(degree + 1)] for value in x]


# %% polynomial_features | wrong | no column of ones
def polynomial_features(x, degree):
    return x[:, None] ** np.arange(1, degree + 1)


# %% polynomial_features | wrong | highest power missing
def polynomial_features(x, degree):
    return np.column_stack([x**k for k in range(degree)])


# %% polynomial_features | wrong | powers start at 1
def polynomial_features(x, degree):
    return np.cumprod(np.tile(x[:, None], degree + 1), axis=1)


# %% polynomial_features | wrong | highest power first
def polynomial_features(x, degree):
    return x[:, None] ** np.arange(degree, -1, -1)


# %% polynomial_features | wrong | rows and columns swapped
def polynomial_features(x, degree):
    return np.array([x**k for k in range(degree + 1)])


# %% polynomial_features | wrong | multiples instead of powers
def polynomial_features(x, degree):
    return np.column_stack([x * k for k in range(degree + 1)])


# %% polynomial_features | wrong | decimals cut off
def polynomial_features(x, degree):
    table = np.full((len(x), degree + 1), 1)
    for k in range(degree + 1):
        table[:, k] = x**k
    return table


# %% polynomial_features | wrong | ready-made version called
def polynomial_features(x, degree):
    return np.vander(x, degree + 1, increasing=True)


# %% choose_degree | right | filter, then take the smallest
def choose_degree(degrees, train_errors, val_errors):
    lowest = min(val_errors)
    return min(d for d, error in zip(degrees, val_errors) if error == lowest)


# %% choose_degree | right | sort by two keys
def choose_degree(degrees, train_errors, val_errors):
    return np.array(degrees)[np.lexsort((degrees, val_errors))[0]]


# %% choose_degree | wrong | position instead of degree
def choose_degree(degrees, train_errors, val_errors):
    return np.argmin(val_errors)


# %% choose_degree | wrong | chosen by training error
def choose_degree(degrees, train_errors, val_errors):
    return degrees[np.argmin(train_errors)]


# %% choose_degree | wrong | chosen by the smallest gap
def choose_degree(degrees, train_errors, val_errors):
    return degrees[np.argmin(np.abs(np.subtract(val_errors, train_errors)))]


# %% choose_degree | wrong | training error mixed in
def choose_degree(degrees, train_errors, val_errors):
    return degrees[np.argmin(np.add(val_errors, train_errors))]


# %% choose_degree | wrong | highest error chosen
def choose_degree(degrees, train_errors, val_errors):
    return degrees[np.argmax(val_errors)]


# %% choose_degree | wrong | error instead of degree
def choose_degree(degrees, train_errors, val_errors):
    return min(val_errors)


# %% choose_degree | wrong | stopped at the first rise
def choose_degree(degrees, train_errors, val_errors):
    for i in range(len(degrees) - 1):
        if val_errors[i + 1] > val_errors[i]:
            return degrees[i]
    return degrees[-1]


# %% choose_degree | wrong | tie not given to the lower degree
def choose_degree(degrees, train_errors, val_errors):
    return degrees[np.argmin(val_errors)]


# %% outside_range | right | clipping moves it
def outside_range(x_train, x_new):
    return np.clip(x_new, x_train.min(), x_train.max()) != x_new


# %% outside_range | right | one point at a time
def outside_range(x_train, x_new):
    return [not min(x_train) <= x <= max(x_train) for x in x_new]


# %% outside_range | wrong | inside and outside swapped
def outside_range(x_train, x_new):
    return (x_new >= x_train.min()) & (x_new <= x_train.max())


# %% outside_range | wrong | only one end tested
def outside_range(x_train, x_new):
    return x_new < x_train.min()


# %% outside_range | wrong | no point marked
def outside_range(x_train, x_new):
    return (x_new < x_train.min()) & (x_new > x_train.max())


# %% outside_range | wrong | the ends counted as outside
def outside_range(x_train, x_new):
    return (x_new <= x_train.min()) | (x_new >= x_train.max())


# %% outside_range | wrong | training points assumed sorted
def outside_range(x_train, x_new):
    return (x_new < x_train[0]) | (x_new > x_train[-1])


# %% outside_range | wrong | range fixed at -1 to 1
def outside_range(x_train, x_new):
    return np.abs(x_new) > 1


# %% outside_range | wrong | every unseen point marked
def outside_range(x_train, x_new):
    return np.array([x not in x_train for x in x_new])


# %% outside_range | wrong | a whole array used as one condition
def outside_range(x_train, x_new):
    return x_new < x_train.min() or x_new > x_train.max()


# %% error_against_truth | right | a callable polynomial
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    curve = np.poly1d(np.polyfit(x_train, y_train, degree))
    return sum((curve(x) - truth(x)) ** 2 for x in x_grid) / len(x_grid)


# %% error_against_truth | right | least squares on the powers
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    weights = np.linalg.lstsq(np.vander(x_train, degree + 1), y_train)[0]
    return np.square(np.vander(x_grid, degree + 1) @ weights - truth(x_grid)).mean()


# %% error_against_truth | wrong | fitted to the truth
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, truth(x_train), degree)
    return np.mean((np.polyval(coefficients, x_grid) - truth(x_grid)) ** 2)


# %% error_against_truth | wrong | scored against the training points
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    return np.mean((np.polyval(coefficients, x_train) - y_train) ** 2)


# %% error_against_truth | wrong | compared only at the training points
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    return np.mean((np.polyval(coefficients, x_train) - truth(x_train)) ** 2)


# %% error_against_truth | wrong | coefficients in the wrong order
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    predicted = sum(w * x_grid**k for k, w in enumerate(coefficients))
    return np.mean((predicted - truth(x_grid)) ** 2)


# %% error_against_truth | wrong | sum instead of mean
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    return np.sum((np.polyval(coefficients, x_grid) - truth(x_grid)) ** 2)


# %% error_against_truth | wrong | squared after averaging
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    return np.mean(np.polyval(coefficients, x_grid) - truth(x_grid)) ** 2


# %% error_against_truth | wrong | truth fixed at sin 3x
def error_against_truth(x_train, y_train, degree, truth, x_grid):
    coefficients = np.polyfit(x_train, y_train, degree)
    return np.mean((np.polyval(coefficients, x_grid) - np.sin(3 * x_grid)) ** 2)


# %% polynomial_features | wrong | reshaped instead of transposed
def polynomial_features(x, degree):
    return np.array([x**k for k in range(degree + 1)]).reshape(len(x), -1)


# %% choose_degree | wrong | degrees parted from their errors
def choose_degree(degrees, train_errors, val_errors):
    return sorted(degrees)[np.argmin(val_errors)]


# %% outside_range | wrong | comparisons not in brackets
def outside_range(x_train, x_new):
    return x_new < x_train.min() | x_new > x_train.max()


# %% polynomial_features | wrong | highest power missing
def polynomial_features(x, degree):
    table = np.zeros((len(x), degree + 1))
    for k in range(degree):
        table[:, k] = x**k
    return table


# %% polynomial_features | wrong | no column of ones
def polynomial_features(x, degree):
    table = np.zeros((len(x), degree + 1))
    for k in range(1, degree + 1):
        table[:, k] = x**k
    return table


# %% choose_degree | wrong | chosen by the smallest gap
def choose_degree(degrees, train_errors, val_errors):
    return min(zip(np.subtract(val_errors, train_errors), degrees))[1]
