"""Scratch memory for one step: a block on the stack, then blocks from malloc until it returns."""

from clew._compile.lowering.emitter import COLD_CONVENTION, Emitter
from clew._compile.types.values import Word

MOST_WORDS = 2**25  # 256 MB; a step that needs more is left to Python
TOO_LARGE = "one call needed more than 256 MB"
_STACK_WORDS = 4096
_SPARE_WORDS = 8192

PARAMETERS = "ptr %first, i64 %first_left"  # of a function that goes on in its caller's memory

# A block begins with the address of the one before, and the number of words taken so far.
_HELPERS = f"""
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define internal {COLD_CONVENTION} ptr @extend(ptr %last, i64 %words) noinline cold nounwind {{
entry:
  %is_first = icmp eq ptr %last, null
  br i1 %is_first, label %check, label %read
read:
  %taken_at = getelementptr i64, ptr %last, i64 1
  %taken = load i64, ptr %taken_at
  br label %check
check:
  %before = phi i64 [0, %entry], [%taken, %read]
  %total = add i64 %before, %words
  %is_allowed = icmp ule i64 %total, {MOST_WORDS}
  br i1 %is_allowed, label %ask, label %refuse
ask:
  %with_header = add i64 %words, 2
  %bytes = shl i64 %with_header, 3
  %block = call ptr @malloc(i64 %bytes)
  %is_refused = icmp eq ptr %block, null
  br i1 %is_refused, label %refuse, label %link
link:
  store ptr %last, ptr %block
  %total_at = getelementptr i64, ptr %block, i64 1
  store i64 %total, ptr %total_at
  ret ptr %block
refuse:
  ret ptr null
}}
define internal {COLD_CONVENTION} void @relocate(ptr %to, ptr %from, i64 %words) noinline cold {{
  %bytes = shl i64 %words, 3
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 %bytes, i1 0)
  ret void
}}
define internal void @release(ptr %last) noinline cold nounwind {{
entry:
  br label %again
again:
  %block = phi ptr [%last, %entry], [%before, %again]
  %before = load ptr, ptr %block
  call void @free(ptr %block)
  %is_first = icmp eq ptr %before, null
  br i1 %is_first, label %done, label %again
done:
  ret void
}}"""


def begin(code: Emitter, *, is_inherited: bool = False) -> None:
    """Set up a function's scratch memory. LLVM removes it all if nothing is allocated."""
    if not is_inherited:
        code.prologue.append(f"%first = alloca [{_STACK_WORDS} x i64], align 64")
    code.prologue += [
        *("%top = alloca ptr", "store ptr %first, ptr %top"),
        *("%blocks = alloca ptr", "store ptr null, ptr %blocks"),
        "%left = alloca i64",
        f"store i64 {'%first_left' if is_inherited else _STACK_WORDS}, ptr %left",
    ]


def lend(code: Emitter) -> str:
    """The arguments for `PARAMETERS`. What the callee allocates is free again when it returns."""
    return f"ptr {code.load('ptr', '%top')}, i64 {code.load('i64', '%left')}"


def allocate(code: Emitter, words: Word) -> str:
    """The address of `words` new words."""
    code.definitions["extend"] = _HELPERS
    with code.when(code.test("ult", code.load("i64", "%left"), words), rarely=True):
        size = code.add(words, _SPARE_WORDS)
        last = code.load("ptr", "%blocks")
        block = code.value(f"call {COLD_CONVENTION} ptr @extend(ptr {last}, i64 {size})")
        code.require(code.value(f"icmp ne ptr {block}, null"), cause=TOO_LARGE)
        code.store("ptr", block, "%blocks")
        code.store("ptr", code.offset(block, 2), "%top")
        code.store("i64", size, "%left")
        code.count(size)
    start = code.load("ptr", "%top")
    code.store("ptr", code.offset(start, words), "%top")
    code.store("i64", code.subtract(code.load("i64", "%left"), words), "%left")
    return start


def reallocate(code: Emitter, start: str, used: Word, words: Word) -> str:
    """The address of `words` new words, which begin with a copy of the `used` at `start`."""
    moved = allocate(code, words)
    arguments = f"ptr {moved}, ptr {start}, i64 {used}"
    code.lines.append(f"call {COLD_CONVENTION} void @relocate({arguments})")
    return moved


def release(code: Emitter) -> None:
    """Free all that the step has allocated."""
    code.definitions["extend"] = _HELPERS
    last = code.load("ptr", "%blocks")
    with code.when(code.value(f"icmp ne ptr {last}, null"), rarely=True):
        code.lines.append(f"call void @release(ptr {last})")
