# %% dropout | right | a binomial mask
def dropout(x, p, training, rng):
    return x * rng.binomial(1, 1 - p, x.shape) / (1 - p) if training else x.copy()


# %% dropout | right | zeroing a scaled copy
def dropout(x, p, training, rng):
    out = np.array(x, dtype=np.float32)
    if training and p > 0:
        out /= 1 - p
        out[rng.uniform(size=out.shape) < p] = 0
    return out


# %% dropout | right | choosing the factors
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * rng.choice([0, 1 / (1 - p)], size=x.shape, p=[p, 1 - p])


# %% dropout | wrong | keep and drop swapped
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape) < p) / (1 - p)


# %% dropout | wrong | keep and drop swapped
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * rng.binomial(1, p, x.shape) / p


# %% dropout | wrong | nothing dropped in training
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * rng.random(x.shape) / (1 - p)


# %% dropout | wrong | wrong share dropped
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.normal(size=x.shape) > p) / (1 - p)


# %% dropout | wrong | one mask for all rows
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape[-1]) >= p) / (1 - p)


# %% dropout | wrong | whole rows dropped
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random((len(x), 1)) >= p) / (1 - p)


# %% dropout | wrong | mask has the wrong shape
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(len(x)) >= p) / (1 - p)


# %% dropout | wrong | mask has the wrong shape
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random((x.shape[0], x.shape[1])) >= p) / (1 - p)


# %% dropout | wrong | survivors not rescaled
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape) >= p)


# %% dropout | wrong | rescaled by p
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape) >= p) / p


# %% dropout | wrong | survivors shrunk
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape) >= p) * (1 - p)


# %% dropout | wrong | survivors have the wrong value
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (rng.random(x.shape) >= p) * (1 + p)


# %% dropout | wrong | survivors have the wrong value
def dropout(x, p, training, rng):
    if not training:
        return x
    return (rng.random(x.shape) >= p) / (1 - p)


# %% dropout | wrong | generator ignored
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (np.random.rand(*x.shape) >= p) / (1 - p)


# %% dropout | wrong | same mask every time
def dropout(x, p, training, rng):
    if not training:
        return x
    return x * (np.random.default_rng(0).random(x.shape) >= p) / (1 - p)


# %% dropout | wrong | ready-made version called
def dropout(x, p, training, rng):
    if not training:
        return x
    return F.dropout(torch.tensor(x), p).numpy()


# %% dropout | wrong | input changed in place
def dropout(x, p, training, rng):
    if not training:
        return x
    x[rng.random(x.shape) < p] = 0
    return x / (1 - p)


# %% dropout | wrong | dropout left on in evaluation
def dropout(x, p, training, rng):
    return x * (rng.random(x.shape) >= p) / (1 - p)


# %% dropout | wrong | values changed in evaluation
def dropout(x, p, training, rng):
    if training:
        x = x * (rng.random(x.shape) >= p)
    return x / (1 - p)


# %% dropout | wrong | survivors not rescaled
def dropout(x, p, training, rng):
    return x * (rng.random(x.shape) >= p) if training else x * (1 - p)


# %% forward_with_dropout | right | building a Sequential
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    steps = []
    for layer in hidden_layers:
        steps += [layer, nn.ReLU(), nn.Dropout(p)]
    return nn.Sequential(*steps, output_layer).train(training)(X)


# %% forward_with_dropout | right | a mask by hand, before the ReLU
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = X @ layer.weight.T + layer.bias
        if training:
            X = X * (torch.rand_like(X) > p) / (1 - p)
        X = X.clamp(min=0)
    return output_layer(X)


# %% forward_with_dropout | wrong | dropout left on in evaluation
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p)
    return output_layer(X)


# %% forward_with_dropout | wrong | dropout left on in evaluation
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = nn.Dropout(p)(F.relu(layer(X)))
    return output_layer(X)


# %% forward_with_dropout | wrong | ReLU missing
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(layer(X), p, training)
    return output_layer(X)


# %% forward_with_dropout | wrong | ReLU on the output
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training)
    return F.relu(output_layer(X))


# %% forward_with_dropout | wrong | output layer missing
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training)
    return X


# %% forward_with_dropout | wrong | dropout on the input
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.relu(layer(F.dropout(X, p, training)))
    return output_layer(X)


# %% forward_with_dropout | wrong | dropout on the output
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training)
    return F.dropout(output_layer(X), p, training)


# %% forward_with_dropout | wrong | dropout after one layer only
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.relu(layer(X))
    return output_layer(F.dropout(X, p, training))


# %% forward_with_dropout | wrong | rate not passed on
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), training=training)
    return output_layer(X)


# %% forward_with_dropout | wrong | keep and drop swapped
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), 1 - p, training)
    return output_layer(X)


# %% forward_with_dropout | wrong | dropout has no effect in training
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.relu(layer(X))
    return output_layer(X)


# %% forward_with_dropout | wrong | softmax on the output
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training)
    return output_layer(X).softmax(dim=1)


# %% forward_with_dropout | wrong | wrong outputs in training
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training) / (1 - p * training)
    return output_layer(X)


# %% forward_with_dropout | wrong | output cut off from the gradient
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training).detach()
    return output_layer(X)


# %% forward_with_dropout | wrong | dropout left on in evaluation
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, not training)
    return output_layer(X)


# %% forward_with_dropout | wrong | a layer given an input of the wrong width
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    h = X
    for layer in hidden_layers:
        h = F.dropout(F.relu(layer(X)), p, training)
    return output_layer(h)


# %% predict_and_restore | right | a copy of the model
def predict_and_restore(model, X):
    import copy

    return copy.deepcopy(model).eval()(X).detach()


# %% predict_and_restore | right | try and finally
def predict_and_restore(model, X):
    was_training = model.training
    try:
        with torch.inference_mode():
            return model.eval()(X)
    finally:
        if was_training:
            model.train()


# %% predict_and_restore | wrong | predicted in training mode
def predict_and_restore(model, X):
    with torch.no_grad():
        return model(X)


# %% predict_and_restore | wrong | predicted in training mode
def predict_and_restore(model, X):
    was, model.training = model.training, False
    out = model(X).detach()
    model.training = was
    return out


# %% predict_and_restore | wrong | left in eval mode
def predict_and_restore(model, X):
    return model.eval()(X).detach()


# %% predict_and_restore | wrong | left in eval mode
def predict_and_restore(model, X):
    out = model.eval()(X).detach()
    model.train(model.training)
    return out


# %% predict_and_restore | wrong | left in training mode
def predict_and_restore(model, X):
    out = model.eval()(X).detach()
    model.train()
    return out


# %% predict_and_restore | wrong | mode restored only on the outside
def predict_and_restore(model, X):
    was = model.training
    out = model.eval()(X).detach()
    model.training = was
    return out


# %% predict_and_restore | wrong | gradient still attached
def predict_and_restore(model, X):
    was = model.training
    out = model.eval()(X)
    model.train(was)
    return out


# %% predict_and_restore | wrong | outputs processed further
def predict_and_restore(model, X):
    was = model.training
    out = model.eval()(X).detach()
    model.train(was)
    return out.argmax(dim=1)


# %% dropout | wrong | a fixed number dropped
def dropout(x, p, training, rng):
    if not training:
        return x
    out = x.flatten() / (1 - p)
    out[rng.choice(x.size, round(p * x.size), replace=False)] = 0
    return out.reshape(x.shape)


# %% forward_with_dropout | wrong | self used outside a class
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, self.training)
    return output_layer(X)


# %% predict_and_restore | wrong | wrong type or shape
def predict_and_restore(model, X):
    was = model.training
    out = model.eval()(X).detach()
    model.train(was)
    return out.numpy()


# %% predict_and_restore | wrong | gradients left switched off
def predict_and_restore(model, X):
    was = model.training
    out = model.eval().requires_grad_(False)(X)
    model.train(was)
    return out


# %% predict_and_restore | wrong | gradients left switched off
def predict_and_restore(model, X):
    was = model.training
    torch.set_grad_enabled(False)
    out = model.eval()(X)
    model.train(was)
    return out


# %% forward_with_dropout | wrong | dropout left on in evaluation
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, not training)
    return output_layer(X)


# %% forward_with_dropout | wrong | a layer given an input of the wrong width
def forward_with_dropout(X, hidden_layers, output_layer, p, training):
    for layer in hidden_layers:
        X = F.dropout(F.relu(layer(X)), p, training)
        return output_layer(X)
