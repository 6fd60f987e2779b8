"""Treating the tiniest numbers as zero while a network trains.

Fading gradients reach such numbers, and they slow x86 processors many times over.
"""

import platform
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ccfbench.base.jit import cached_kernel

# The flush-to-zero and denormals-are-zero bits of the control register, MXCSR.
FLUSHING = 0x8040


@contextmanager
def flushed() -> Iterator[None]:
    """Flush denormal numbers on this thread, and then put its setting back."""
    if platform.machine().lower() not in ("x86_64", "amd64"):
        yield
        return
    before = _set_flushing(FLUSHING)
    try:
        yield
    finally:
        _set_flushing(before)


@intrinsic
def _exchange(context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word, address = ir.IntType(32), ir.IntType(8).as_pointer()
        slot = cgutils.alloca_once(builder, word)

        def call(instruction: str) -> None:
            kind, name = ir.FunctionType(ir.VoidType(), [address]), f"llvm.x86.sse.{instruction}"
            function = cgutils.get_or_insert_function(builder.module, kind, name)
            builder.call(function, [builder.bitcast(slot, address)])

        call("stmxcsr")
        before = builder.load(slot)
        builder.store(builder.or_(builder.and_(before, word(~FLUSHING)), arguments[0]), slot)
        call("ldmxcsr")
        return builder.and_(before, word(FLUSHING))

    return types.int32(types.int32), generate


@cached_kernel()
def _set_flushing(bits: int) -> int:
    """Set the two bits, and return what they were."""
    return _exchange(bits)  # type: ignore[no-any-return, call-arg]
