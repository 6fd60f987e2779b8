"""Methods on machines that lack a writable cache."""

import numba.core.caching

from ccfbench.base.jit import cached_kernel


def test_a_kernel_compiles_where_no_cache_can_be_written(monkeypatch):
    def refuse(locator):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)

    @cached_kernel()
    def double(x):
        return 2 * x

    assert double(4) == 8
    assert double.stats.cache_path is None
