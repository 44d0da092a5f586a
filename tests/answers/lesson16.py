# %% perplexity_per_character | right | in bits
def perplexity_per_character(chances, texts):
    bits = -sum(np.log2(tokens).sum() for tokens in chances)
    return 2 ** (bits / len("".join(texts)))


# %% perplexity_per_character | right | a root of each probability
def perplexity_per_character(chances, texts):
    characters = sum(map(len, texts))
    return np.prod([p ** (-1 / characters) for tokens in chances for p in tokens])


# %% perplexity_per_character | wrong | perplexity per token
def perplexity_per_character(chances, texts):
    bits = -sum(np.log2(tokens).sum() for tokens in chances)
    return 2 ** (bits / sum(map(len, chances)))


# %% perplexity_per_character | wrong | spaces not counted
def perplexity_per_character(chances, texts):
    bits = -sum(np.log2(tokens).sum() for tokens in chances)
    return 2 ** (bits / len("".join(texts).replace(" ", "")))


# %% perplexity_per_character | wrong | every text counted equally
def perplexity_per_character(chances, texts):
    return np.mean(
        [np.exp(-np.log(p).sum() / len(text)) for p, text in zip(chances, texts)]
    )


# %% perplexity_per_character | wrong | every text counted equally
def perplexity_per_character(chances, texts):
    return np.exp(
        np.mean([-np.log(p).sum() / len(text) for p, text in zip(chances, texts)])
    )


# %% perplexity_per_character | wrong | loss instead of perplexity
def perplexity_per_character(chances, texts):
    bits = -sum(np.log2(tokens).sum() for tokens in chances)
    return bits / len("".join(texts))


# %% perplexity_per_character | wrong | perplexity upside down
def perplexity_per_character(chances, texts):
    bits = sum(np.log2(tokens).sum() for tokens in chances)
    return 2 ** (bits / len("".join(texts)))


# %% perplexity_per_character | wrong | logarithm and power in different bases
def perplexity_per_character(chances, texts):
    bits = -sum(np.log(tokens).sum() for tokens in chances)
    return 2 ** (bits / len("".join(texts)))


# %% perplexity_per_character | wrong | probabilities multiplied
def perplexity_per_character(chances, texts):
    return np.concatenate(chances).prod() ** (-1 / len("".join(texts)))


# %% perplexity_per_character | wrong | not divided by the number of characters
def perplexity_per_character(chances, texts):
    loss = -np.log(np.concatenate(chances)).sum()
    return np.exp(loss / len(" ".join(texts)))


# %% exposure | right | a difference of logarithms
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | right | a stable sort with the secret last
def exposure(loss_of, prompt, secret, decoys):
    ranked = sorted([*decoys, secret], key=lambda code: loss_of(prompt + code))
    return np.log2(len(ranked) / (ranked.index(secret) + 1))


# %% exposure | wrong | highest loss ranked first
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others >= own) + 1
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | wrong | not scored as prompt + candidate
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(secret)
    others = np.array([loss_of(decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | wrong | not scored as prompt + candidate
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | wrong | secret not counted as a candidate
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return np.log2(len(decoys)) - np.log2(rank)


# %% exposure | wrong | ranks counted from 0
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others <= own)
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | wrong | logarithm not to base 2
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return np.log(len(decoys) + 1) - np.log(rank)


# %% exposure | wrong | rank instead of exposure
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others <= own) + 1
    return rank


# %% exposure | wrong | ties settled in the secret's favour
def exposure(loss_of, prompt, secret, decoys):
    own = loss_of(prompt + secret)
    others = np.array([loss_of(prompt + decoy) for decoy in decoys])
    rank = np.sum(others < own) + 1
    return np.log2(len(decoys) + 1) - np.log2(rank)


# %% exposure | wrong | not scored as prompt + candidate
def exposure(loss_of, prompt, secret, decoys):
    losses = np.array([loss_of(f"{prompt} {code}") for code in [secret, *decoys]])
    return -np.log2(np.mean(losses <= losses[0]))


# %% exposure | wrong | input changed in place
def exposure(loss_of, prompt, secret, decoys):
    decoys.append(secret)
    losses = np.array([loss_of(prompt + code) for code in decoys])
    return np.log2(len(losses) / np.sum(losses <= losses[-1]))


# %% clean_score | right | sets of runs
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | right | a search of each tidied document
def clean_score(questions, scores, documents, n):
    def tidy(text):
        return re.sub(r"\W+", " ", text.lower()).strip()

    kept = []
    for question, score in zip(questions, scores):
        words = tidy(question).split()
        runs = [words[i : i + n] for i in range(len(words) - n + 1)] or [words]
        if all(
            f" {' '.join(run)} " not in f" {tidy(d)} "
            for run in runs
            for d in documents
        ):
            kept.append(score)
    return sum(kept) / len(kept)


# %% clean_score | wrong | contaminated questions kept
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores.mean()


# %% clean_score | wrong | contaminated questions counted as wrong
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return (scores * clean).mean()


# %% clean_score | wrong | mean of the contaminated questions
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | partial quotation missed
def clean_score(questions, scores, documents, n):
    return scores[[not any(q in d for d in documents) for q in questions]].mean()


# %% clean_score | wrong | partial quotation missed
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {
            tuple(found[i : i + size]) for i in range(0, len(found) - size + 1, size)
        }

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | overlap at the very start or end missed
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | capitals hid a quotation
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"\w+", text)

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | punctuation hid a quotation
def clean_score(questions, scores, documents, n):
    def words(text):
        return text.lower().split()

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | short question always clean
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = n
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | clean question thrown out
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n - 1, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | clean question thrown out
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {frozenset(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | run found across two documents
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z0-9]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not runs(question, size) & runs(" ".join(documents), size))
    return scores[clean].mean()


# %% clean_score | wrong | part of a word matched
def clean_score(questions, scores, documents, n):
    def tidy(text):
        return re.sub(r"\W+", " ", text.lower()).strip()

    kept = []
    for question, score in zip(questions, scores):
        words = tidy(question).split()
        runs = [words[i : i + n] for i in range(len(words) - n + 1)] or [words]
        if all(" ".join(run) not in tidy(d) for run in runs for d in documents):
            kept.append(score)
    return sum(kept) / len(kept)


# %% clean_score | wrong | numbers ignored
def clean_score(questions, scores, documents, n):
    def words(text):
        return re.findall(r"[a-z]+", text.lower())

    def runs(text, size):
        found = words(text)
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        size = min(n, len(words(question)))
        clean.append(not any(runs(question, size) & runs(d, size) for d in documents))
    return scores[clean].mean()


# %% clean_score | wrong | words joined across punctuation
def clean_score(questions, scores, documents, n):
    def runs(text, size):
        found = re.sub(r"[^a-z0-9 ]", "", text.lower()).split()
        size = min(size, len(found))
        return {tuple(found[i : i + size]) for i in range(len(found) - size + 1)}

    clean = []
    for question in questions:
        asked = runs(question, n)
        size = len(next(iter(asked)))
        clean.append(not any(asked & runs(document, size) for document in documents))
    return scores[clean].mean()


# %% choose_checkpoint | right | a list of the allowed
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = np.exp(old_losses[0]) * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if np.exp(loss) <= limit]
    return min(allowed, key=lambda i: new_losses[i])


# %% choose_checkpoint | right | a limit on the loss
def choose_checkpoint(new_losses, old_losses, allowance):
    best = 0
    for epoch, (new, old) in enumerate(zip(new_losses, old_losses)):
        if old > old_losses[0] + np.log1p(allowance):
            continue
        if new < new_losses[best]:
            best = epoch
    return best


# %% choose_checkpoint | wrong | forgetting ignored
def choose_checkpoint(new_losses, old_losses, allowance):
    return new_losses.argmin()


# %% choose_checkpoint | wrong | allowance applied to the loss
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = old_losses[0] * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if loss <= limit]
    return min(allowed, key=lambda i: new_losses[i])


# %% choose_checkpoint | wrong | allowance added to the loss
def choose_checkpoint(new_losses, old_losses, allowance):
    best = 0
    for epoch, (new, old) in enumerate(zip(new_losses, old_losses)):
        if old > old_losses[0] + allowance:
            continue
        if new < new_losses[best]:
            best = epoch
    return best


# %% choose_checkpoint | wrong | measured from the lowest old loss
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = np.exp(old_losses.min()) * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if np.exp(loss) <= limit]
    return min(allowed, key=lambda i: new_losses[i])


# %% choose_checkpoint | wrong | stopped at the first checkpoint over the allowance
def choose_checkpoint(new_losses, old_losses, allowance):
    best = 0
    for epoch, (new, old) in enumerate(zip(new_losses, old_losses)):
        if old > old_losses[0] + np.log1p(allowance):
            break
        if new < new_losses[best]:
            best = epoch
    return best


# %% choose_checkpoint | wrong | last allowed checkpoint
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = np.exp(old_losses[0]) * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if np.exp(loss) <= limit]
    return allowed[-1]


# %% choose_checkpoint | wrong | position among the allowed checkpoints
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = np.exp(old_losses[0]) * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if np.exp(loss) <= limit]
    return new_losses[allowed].argmin()


# %% choose_checkpoint | wrong | pretrained model not considered
def choose_checkpoint(new_losses, old_losses, allowance):
    limit = np.exp(old_losses[0]) * (1 + allowance)
    allowed = [i for i, loss in enumerate(old_losses) if np.exp(loss) <= limit]
    return min(allowed[1:], key=lambda i: new_losses[i], default=0)


# %% choose_checkpoint | wrong | tie given to the later checkpoint
def choose_checkpoint(new_losses, old_losses, allowance):
    best = 0
    for epoch, (new, old) in enumerate(zip(new_losses, old_losses)):
        if old > old_losses[0] + np.log1p(allowance):
            continue
        if new <= new_losses[best]:
            best = epoch
    return best


# %% choose_checkpoint | wrong | a checkpoint at the limit ruled out
def choose_checkpoint(new_losses, old_losses, allowance):
    allowed = np.exp(old_losses) < np.exp(old_losses[0]) * (1 + allowance)
    return np.argmin(np.where(allowed, new_losses, np.inf))


# %% choose_checkpoint | wrong | allowance added to the perplexity
def choose_checkpoint(new_losses, old_losses, allowance):
    allowed = np.exp(old_losses) <= np.exp(old_losses[0]) + allowance
    return np.where(allowed, new_losses, np.inf).argmin()


# %% choose_checkpoint | wrong | perplexity taken as a power of 2
def choose_checkpoint(new_losses, old_losses, allowance):
    allowed = 2**old_losses <= 2 ** old_losses[0] * (1 + allowance)
    return np.where(allowed, new_losses, np.inf).argmin()
