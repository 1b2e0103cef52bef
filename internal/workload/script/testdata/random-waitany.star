# Rank 1 sends the message of tag k at 100 k us, so the time tells rank 0 which of its requests are done.
# Rank 0 changes its lists at random, and holds waitany to a search from the first item.
COUNT = 150

def below(n):
    return int(random() * n)

def check(requests, tags, spent):
    before = now() / us
    index = waitany(requests)
    unspent = [tag for tag in tags if tag not in spent]
    if not unspent:
        if index != None:
            fail("waitany gives", index, "with nothing left")
        return
    time = max(before, 100 * min(unspent) + 1)
    want = [i for i, tag in enumerate(tags) if tag not in spent and 100 * tag + 0.5 < time][0]
    if index != want or abs(now() / us - time) > 0.1:
        fail("waitany gives", index, "at", now(), "and not", want, "at", time)
    spent[tags[index]] = True

def main(rank, ranks):
    if rank == 1:
        for tag in range(COUNT):
            sleep(100 * tag * us - now())
            send(0, 0, tag=tag)
        return
    posted = [irecv(1, tag=tag) for tag in range(COUNT)]
    chosen = [sorted(range(COUNT), key=lambda _: random())[:30] for _ in range(2)]
    pairs = [([posted[tag] for tag in tags], tags) for tags in chosen]
    spent = {}
    for _ in range(150):
        requests, tags = pairs[int(random() < 0.1)]
        i, j, tag, change = below(len(tags)), below(len(tags)), below(COUNT), below(14)
        for items, item in [(requests, posted[tag]), (tags, tag)]:
            if change == 0:
                items[i] = item
            elif change == 1:
                items[i], items[j - len(items)] = items[j], items[i]
            elif change == 2:
                items.append(item)
            elif change == 3:
                items += [item]
                items.pop(i)
            elif change == 4:
                getattr(items, "pop")()
                items.extend([item])
            elif change == 5:
                items.insert(i, item)
            elif change == 6 and len(items) > 1:
                items.pop(i - len(items))
        if change == 7:
            sleep(100 * below(5) * us)
        elif change == 8 and 100 * tag < now() / us:
            wait(posted[tag])
            spent[tag] = True
        if below(3) == 0:
            check(tuple(requests) if change == 9 else requests, tags, spent)
    wait(posted)
