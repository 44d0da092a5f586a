# %% early_stop | right | a counter
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | right | the lowest of each prefix
def early_stop(val_losses, patience):
    for epoch in range(len(val_losses)):
        best = np.nanargmin(val_losses[: epoch + 1])
        if epoch == best + patience:
            break
    return [epoch, best]


# %% early_stop | right | a large number to start the record
def early_stop(val_losses, patience):
    best, best_epoch = 9999, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch = loss, epoch
        if epoch - best_epoch == patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | stops one epoch late
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited > patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | count never reset
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch = loss, epoch
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | a tie counted as an improvement
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss <= best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | NaN mishandled
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if not loss >= best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | compared with the previous epoch
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        best = loss
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | stops one epoch early
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience - 1:
            break
    return epoch, best_epoch


# %% early_stop | wrong | never stops
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
    return epoch, best_epoch


# %% early_stop | wrong | stops at the first rise
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited > 0:
            break
    return epoch, best_epoch


# %% early_stop | wrong | best epoch found by looking ahead
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, np.argmin(val_losses)


# %% early_stop | wrong | best epoch found by looking ahead
def early_stop(val_losses, patience):
    best = int(np.argmin(val_losses))
    return min(best + patience, len(val_losses) - 1), best


# %% early_stop | wrong | best loss never updated
def early_stop(val_losses, patience):
    best, best_epoch, waited = val_losses[0], 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best_epoch, waited = epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | epoch 0 counted against the patience
def early_stop(val_losses, patience):
    best, best_epoch, waited = val_losses[0], 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | pair swapped
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return best_epoch, epoch


# %% early_stop | wrong | epochs counted from 1
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses, 1):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | loss instead of epoch
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best


# %% early_stop | wrong | record starts too low
def early_stop(val_losses, patience):
    best, best_epoch, waited = 0, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | record starts too low
def early_stop(val_losses, patience):
    best, best_epoch, waited = 10, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | higher loss counted as better
def early_stop(val_losses, patience):
    best, best_epoch, waited = -np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss > best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | wrong stop when the epochs run out
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            return epoch, best_epoch
    return len(val_losses), best_epoch


# %% early_stop | wrong | wrong stop when the epochs run out
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            return epoch, best_epoch
    return epoch, epoch


# %% early_stop | wrong | nothing returned
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
        if waited >= patience:
            return epoch, best_epoch


# %% early_stop | wrong | ready-made version called
def early_stop(val_losses, patience):
    stop = ol.early_stopping(val_losses, patience)
    return stop.stop_epoch, stop.best_epoch


# %% early_stop | wrong | small improvements ignored
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best - 1e-4:
            best, best_epoch = loss, epoch
        if epoch - best_epoch >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | small improvements ignored
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best - abs(loss) / 1e4:
            best, best_epoch = loss, epoch
        if epoch - best_epoch >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | always ends at epoch 0
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if loss < best:
            best, best_epoch = loss, epoch
        if epoch - best_epoch >= patience:
            break
        return epoch, best_epoch


# %% early_stop | wrong | best epoch stays at 0
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if loss > best:
            best, best_epoch = loss, epoch
        if epoch - best_epoch >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | patience tested before the epoch's loss
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if epoch - best_epoch >= patience:
            break
        if loss < best:
            best, best_epoch = loss, epoch
    return epoch, best_epoch


# %% early_stop | wrong | stops one epoch late
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        if waited >= patience:
            break
        if loss < best:
            best, best_epoch, waited = loss, epoch, 0
        else:
            waited += 1
    return epoch, best_epoch


# %% early_stop | wrong | NaN mishandled
def early_stop(val_losses, patience):
    for epoch in range(len(val_losses)):
        best_epoch = np.argmin(val_losses[: epoch + 1])
        if epoch - best_epoch >= patience:
            break
    return epoch, best_epoch


# %% early_stop | wrong | same result whatever the losses
def early_stop(val_losses, patience):
    best_epoch = 0
    for epoch, loss in enumerate(val_losses):
        if loss < val_losses[best_epoch]:
            best_epoch = epoch
        if epoch - best_epoch >= patience:
            return epoch, best_epoch
        return len(val_losses) - 1, best_epoch


# %% early_stop | wrong | best epoch stays at 0
def early_stop(val_losses, patience):
    best, best_epoch, waited = np.inf, 0, 0
    for epoch, loss in enumerate(val_losses):
        waited += 1
        if loss < best:
            best, waited = loss, 0
        if waited >= patience:
            break
    return epoch, best_epoch


# %% snapshot | right | a deep copy
def snapshot(model):
    return copy.deepcopy(model.state_dict())


# %% snapshot | right | the state of a copied model
def snapshot(model):
    return copy.deepcopy(model).state_dict()


# %% snapshot | wrong | snapshot shares memory with the model
def snapshot(model):
    return model.state_dict()


# %% snapshot | wrong | snapshot shares memory with the model
def snapshot(model):
    return model.state_dict().copy()


# %% snapshot | wrong | snapshot shares memory with the model
def snapshot(model):
    return {k: v.detach().cpu() for k, v in model.state_dict().items()}


# %% snapshot | wrong | entries missing from the snapshot
def snapshot(model):
    return {k: v.clone() for k, v in model.named_parameters()}


# %% snapshot | wrong | snapshot does not hold tensors
def snapshot(model):
    return {k: v.numpy().copy() for k, v in model.state_dict().items()}


# %% snapshot | wrong | wrong type or shape
def snapshot(model):
    return copy.deepcopy(model)


# %% snapshot | wrong | a later snapshot overwrites an earlier one
def snapshot(model):
    saved = vars(snapshot).setdefault("saved", {})
    saved.update(copy.deepcopy(model.state_dict()))
    return saved


# %% train_with_patience | right | a counter and snapshot
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | right | every epoch saved, and early_stop
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, states = [], []
    while len(losses) < max_epochs:
        train_one_epoch(model)
        losses.append(val_loss(model))
        states.append(copy.deepcopy(model))
        stop, best = early_stop(losses, patience)
        if stop - best == patience:
            break
    model.load_state_dict(states[best].state_dict())
    return np.array(losses)


# %% train_with_patience | right | measuring twice, and copying parameters by hand
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(val_loss(model))
        if loss < best:
            best, waited, saved = (
                loss,
                0,
                [p.detach().clone() for p in model.parameters()],
            )
        else:
            waited += 1
        if waited >= patience:
            break
    for p, value in zip(model.parameters(), saved):
        p.data = value
    return losses


# %% train_with_patience | wrong | stops one epoch late
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited > patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | count never reset
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, saved = loss, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | a tie counted as an improvement
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss <= best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | NaN mishandled
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if not loss >= best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | compared with the previous epoch
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        best = loss
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | model never trained
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | trained past max_epochs
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs + 1):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | ended before max_epochs
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(1, max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | stopped at the wrong epoch
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience + 2 or epoch == 4:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | loss measured before training
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        loss = val_loss(model)
        train_one_epoch(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | list does not match the epochs trained
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
        losses.append(loss)
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | best weights not restored
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            break
    return losses


# %% train_with_patience | wrong | best weights not restored
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, copy.deepcopy(model)
        else:
            waited += 1
        if waited >= patience:
            break
    model = saved
    return losses


# %% train_with_patience | wrong | the weights loaded are the last ones
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, model.state_dict()
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | no restore when the epochs run out
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
        if waited >= patience:
            model.load_state_dict(saved)
            break
    return losses


# %% train_with_patience | wrong | weights of the wrong epoch
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        before = snapshot(model)
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, before
        else:
            waited += 1
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | weights restored too soon
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited = [], np.inf, 0
    for epoch in range(max_epochs):
        train_one_epoch(model)
        loss = val_loss(model)
        losses.append(loss)
        if loss < best:
            best, waited, saved = loss, 0, snapshot(model)
        else:
            waited += 1
            model.load_state_dict(saved)
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | untrained model counted as the best
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited, saved = [], val_loss(model), 0, snapshot(model)
    for epoch in range(max_epochs):
        train_one_epoch(model)
        losses.append(val_loss(model))
        waited += 1
        if losses[-1] < best:
            best, waited, saved = losses[-1], 0, snapshot(model)
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | model replaced by None
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, best, waited, saved = [], np.inf, 0, snapshot(model)
    for epoch in range(max_epochs):
        model = train_one_epoch(model)
        losses.append(val_loss(model))
        waited += 1
        if losses[-1] < best:
            best, waited, saved = losses[-1], 0, snapshot(model)
        if waited >= patience:
            break
    model.load_state_dict(saved)
    return losses


# %% train_with_patience | wrong | run lasts as long as the patience
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, saved = [], []
    for epoch in range(max_epochs):
        train_one_epoch(model)
        losses.append(val_loss(model))
        saved.append(snapshot(model))
        if epoch >= patience:
            break
    model.load_state_dict(saved[np.nanargmin(losses)])
    return losses


# %% early_stop | wrong | NaN mishandled
def early_stop(val_losses, patience):
    best, best_epoch = np.inf, 0
    for epoch, loss in enumerate(val_losses):
        if np.isnan(loss):
            continue
        if loss < best:
            best, best_epoch = loss, epoch
        if epoch - best_epoch >= patience:
            break
    return epoch, best_epoch


# %% train_with_patience | right | the library's rule, which this task allows
def train_with_patience(model, train_one_epoch, val_loss, max_epochs, patience):
    losses, saved = [], []
    for _ in range(max_epochs):
        train_one_epoch(model)
        losses.append(val_loss(model))
        saved.append(copy.deepcopy(model.state_dict()))
        stop = ol.early_stopping(losses, patience)
        if stop.stopped:
            break
    model.load_state_dict(saved[stop.best_epoch])
    return losses
