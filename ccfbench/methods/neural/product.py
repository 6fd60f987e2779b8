"""A matrix product for the small single-precision matrices of our networks.

BLAS repacks both matrices on every call, which at these sizes takes as long as the arithmetic.
This reads them where they lie, and adds the bias and rectifies while the sums are in registers.
Each sum runs in order, so the result does not depend on the width of the processor's vectors.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from ccfbench.base.jit import cached_kernel

_AVX512 = "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2]
LANES = 16 if _AVX512 else 8
# A tile of the result has as many rows and vectors as there are registers for.
WIDE_ROWS, WIDE_VECTORS = (4, 4) if _AVX512 else (6, 2)
NARROW_ROWS = 8
# So many terms of each sum are taken at once, which keeps their part of `b` in the nearest cache.
TERMS_AT_ONCE = 128

_INT, _SINGLE = ir.IntType(64), ir.FloatType()
_VECTOR, _MASK = ir.VectorType(_SINGLE, LANES), ir.VectorType(ir.IntType(1), LANES)
_ALIGNMENT = ir.IntType(32)(4)


class _Vectors:
    """Writes vector instructions. Given a `width`, it touches only so many lanes of memory."""

    def __init__(self, builder: Any, width: Any = None) -> None:
        self.builder, self.mask = builder, None
        if width is not None:
            lanes = ir.VectorType(_INT, LANES)(list(range(LANES)))
            self.mask = builder.icmp_signed("<", lanes, self.spread(width))

    def call(self, name: str, result: Any, *arguments: Any) -> Any:
        kind = ir.FunctionType(result, [argument.type for argument in arguments])
        function = cgutils.get_or_insert_function(self.builder.module, kind, f"llvm.{name}")
        return self.builder.call(function, arguments)

    def spread(self, value: Any) -> Any:
        one = self.builder.insert_element(ir.VectorType(value.type, LANES)(None), value, _INT(0))
        return self.builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), LANES)(None))

    def element(self, matrix: Any, row: Any, column: Any, kind: Any = _VECTOR) -> Any:
        """Point into a matrix that is given as its address and its two strides."""
        build = self.builder
        address, down, across = cgutils.unpack_tuple(build, matrix)
        across = across if kind is _SINGLE else _INT(4)
        offset = build.add(build.mul(row, down), build.mul(column, across))
        first = build.inttoptr(address, ir.IntType(8).as_pointer())
        return build.bitcast(build.gep(first, [offset]), kind.as_pointer())

    def load(self, at: Any) -> Any:
        if self.mask is None:
            return self.builder.load(at, align=4)
        name = f"masked.load.v{LANES}f32.p0"
        return self.call(name, _VECTOR, at, _ALIGNMENT, self.mask, _VECTOR(None))

    def store(self, value: Any, at: Any) -> None:
        if self.mask is None:
            self.builder.store(value, at, align=4)
        else:
            self.call(
                f"masked.store.v{LANES}f32.p0", ir.VoidType(), value, at, _ALIGNMENT, self.mask
            )


def _tile(n_rows: int, n_vectors: int, masked: bool = False) -> Any:
    """Return a function that computes one tile of the result, from its first row and column."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        a, b, start, out, shape, top, left, leak = arguments
        height, width, depth = cgutils.unpack_tuple(builder, shape)
        vectors = _Vectors(builder, builder.sub(width, left) if masked else None)
        # Rows past the end repeat the last one.
        last = builder.sub(height, _INT(1))
        rows = [builder.add(top, _INT(i)) for i in range(n_rows)]
        rows = [builder.select(builder.icmp_signed("<", row, last), row, last) for row in rows]
        columns = [builder.add(left, _INT(LANES * j)) for j in range(n_vectors)]
        places = [(i, j) for i in range(n_rows) for j in range(n_vectors)]
        sums = {}
        for i, j in places:
            first = vectors.load(vectors.element(start, rows[i], columns[j]))
            sums[i, j] = cgutils.alloca_once_value(builder, first)

        with cgutils.for_range(builder, depth) as loop:
            of_b = [vectors.load(vectors.element(b, loop.index, column)) for column in columns]
            for i, row in enumerate(rows):
                of_a = vectors.spread(builder.load(vectors.element(a, row, loop.index, _SINGLE)))
                for j in range(n_vectors):
                    terms = of_a, of_b[j], builder.load(sums[i, j])
                    builder.store(vectors.call(f"fmuladd.v{LANES}f32", _VECTOR, *terms), sums[i, j])

        for i, j in places:
            total = builder.load(sums[i, j])
            leaked = builder.fmul(total, vectors.spread(leak))
            total = builder.select(builder.fcmp_ordered(">", total, _VECTOR(None)), total, leaked)
            vectors.store(total, vectors.element(out, rows[i], columns[j]))

    @intrinsic
    def tile(
        context: Any,
        a: Any,
        b: Any,
        start: Any,
        out: Any,
        shape: Any,
        top: Any,
        left: Any,
        leak: Any,
    ) -> Any:
        return types.void(a, b, start, out, shape, types.int64, types.int64, leak), generate

    return tile


_wide = _tile(WIDE_ROWS, WIDE_VECTORS)
_double = _tile(NARROW_ROWS, 2)
_narrow = _tile(NARROW_ROWS, 1)
_edge = _tile(NARROW_ROWS, 1, masked=True)
_Matrix = tuple[int, int, int]


@cached_kernel()
def _tiles(
    a: _Matrix, b: _Matrix, start: _Matrix, out: _Matrix, shape: _Matrix, leak: float
) -> None:
    height, width, depth = shape
    for done in range(0, depth, TERMS_AT_ONCE):
        part = height, width, min(depth - done, TERMS_AT_ONCE)
        of_a, of_b = (a[0] + done * a[2], a[1], a[2]), (b[0] + done * b[1], b[1], b[2])
        so_far = out if done else start
        slope = np.float32(leak if done + TERMS_AT_ONCE >= depth else 1)
        left = 0
        while width - left >= WIDE_VECTORS * LANES:
            for top in range(0, height, WIDE_ROWS):
                _wide(of_a, of_b, so_far, out, part, top, left, slope)
            left += WIDE_VECTORS * LANES
        if width - left >= 2 * LANES:
            for top in range(0, height, NARROW_ROWS):
                _double(of_a, of_b, so_far, out, part, top, left, slope)
            left += 2 * LANES
        if width - left >= LANES:
            for top in range(0, height, NARROW_ROWS):
                _narrow(of_a, of_b, so_far, out, part, top, left, slope)
            left += LANES
        if left < width:
            for top in range(0, height, NARROW_ROWS):
                _edge(of_a, of_b, so_far, out, part, top, left, slope)


@cached_kernel()
def product(a: np.ndarray, b: np.ndarray, start: np.ndarray, out: np.ndarray, leak: float) -> None:
    """Set `out` to ``start + a @ b``, and multiply its negative values by `leak`.

    `start` is one row for all, or as many as `out` has; it may be `out` itself. All are
    single-precision matrices, and only the rows of `a` need not be contiguous.

    >>> two, out = np.float32([[1, 2], [3, -4]]), np.empty((2, 2), np.float32)
    >>> product(two.T, two, two[:1], out, 0.5)
    >>> out.tolist()
    [[11.0, -4.0], [-4.5, 22.0]]
    """
    height, width, depth = len(a), b.shape[1], len(b)
    if a.shape[1] != depth or out.shape != (height, width) or start.shape[1] != width:
        raise ValueError("The matrices' shapes do not match.")
    _tiles(
        (np.int64(a.ctypes.data), a.strides[0], a.strides[1]),
        (np.int64(b.ctypes.data), b.strides[0], 4),
        (np.int64(start.ctypes.data), start.strides[0] if len(start) == height else 0, 4),
        (np.int64(out.ctypes.data), out.strides[0], 4),
        (height, width, depth),
        leak,
    )
