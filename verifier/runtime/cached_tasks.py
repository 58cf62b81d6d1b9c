"""Work beside the verdicts, such as advice: each answer comes from the cache, or from a worker and into the cache."""

from collections.abc import Callable, Sequence

from verifier.options import Options
from verifier.runtime import cache, drafts
from verifier.runtime.workers import Lost, Result, Workers


def run_cached(
    work: Callable[[int], Result],
    keys: Sequence[str],
    shape: type[Result],
    options: Options,
    *,
    progress: Callable[[int, int], None] = lambda *_: None,
    on_loss: Callable[[int, Lost], None] = lambda *_: None,
) -> dict[int, Result]:
    """The answers, by the number of each key. A task that is lost has none. `work` is as for Workers."""
    keys = [cache.key_of(cache.program_digest(), key) for key in keys]
    found: dict[int, Result] = {}
    load = drafts.load if options.draft else cache.load
    with Workers(work, options) as workers:
        for number, key in enumerate(keys):
            if options.cache and (known := load(key, shape)) is not None:
                found[number] = known
            else:
                workers.submit(number)
        while workers.unfinished:
            number, answer, is_repeatable = workers.next_result(lambda: progress(len(found), len(keys)))
            if isinstance(answer, Lost):
                on_loss(number, answer)
            else:
                found[number] = answer
                if options.draft:
                    drafts.store(keys[number], answer, is_repeatable=is_repeatable)
                elif is_repeatable:
                    cache.store(keys[number], answer)
    return found
