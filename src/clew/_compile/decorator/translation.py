"""A decorated function, for arguments and outside values of certain types, to an LLVM module."""

import inspect
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from types import CellType, GeneratorType
from typing import Any, NamedTuple

from clew._compile.decorator import copy_out, memo_table, output, scalar_lists
from clew._compile.decorator.context import CallContext, SharedScratch, Source
from clew._compile.decorator.conversions import Conversion, Copies
from clew._compile.decorator.copy_in import NO_CHANGES, UNBOUND, copy_contents_in, copy_in
from clew._compile.decorator.outside import CallEnvironment, CallReading, variable_of
from clew._compile.decorator.shapes import Field, Observer
from clew._compile.frontend.context import Inference, Line, Runner
from clew._compile.frontend.environment import HEADER_WORDS, Contents, Read
from clew._compile.frontend.translation import LAST_EXIT, run, until_settled
from clew._compile.frontend.translation_cache import StoredTranslation
from clew._compile.lowering import boxes, generators, memory, subroutines
from clew._compile.lowering.arena import allocate
from clew._compile.lowering.emitter import METADATA
from clew._compile.lowering.library import primitive
from clew._compile.status import Cause, Restart, Uncompilable, Unsupported
from clew._compile.types import shapes, tables
from clew._compile.types.classes import MISSING
from clew._compile.types.shapes import Constant, Record, Shape, Site, width
from clew._compile.types.values import NONE, Box, Call, Choice, Outcome, Static, Value, check_known

_OWN_OBJECTS = (MISSING, NO_CHANGES, Copies.watch, Copies.fill)  # which stored code may refer to
_CONSUMER_FIX = "decorate the function that consumes it, or return a list"


class Root(NamedTuple):
    """An outside value that is copied in, to a slot of the data."""

    source: int
    shape: Shape
    slot: int
    is_contents: bool = False


class MemoLayout(NamedTuple):
    source: int
    slot: int
    key: Record
    result: Shape


@dataclass
class Assumptions:
    """What must be known before a translation begins. It starts again when it learns more."""

    variables: set[tuple[int, str]] = field(default_factory=set)
    fields: set[Field] = field(default_factory=set)


class CallInference(Inference):
    """The steps are the function and then its arguments, of which the last have `keywords`."""

    environment: CallEnvironment
    scratch = SharedScratch()

    def __init__(
        self,
        steps: Sequence[Any],
        keywords: tuple[str, ...],
        longs: frozenset[int],
        assumed: Assumptions,
        runner: Runner,
    ) -> None:
        self.keywords, self.assumed = keywords, assumed
        self.roots: dict[int, Root] = {}
        self.memos: dict[int, MemoLayout] = {}
        self.memo_sources: dict[int | None, int] = {}  # by the source of the function
        self.assigned: dict[int, None] = {}  # the sources of the variables, in order
        self.changes_arrays = self.may_catch = self.has_effects_within = False
        self.is_generator = inspect.isgeneratorfunction(_function_of(steps[0]))
        self.yields_within_try, self.frame_words = False, 0
        self.words = HEADER_WORDS
        self._slots: dict[Hashable, int] = {}
        self._drafts: dict[Shape, Record] = {}
        self._first_reads: dict[Hashable, int] = {}
        super().__init__(steps, [], longs, runner)
        self.environment = CallEnvironment(assumed.variables)
        self.reading = CallReading(steps)
        self.objects = self.reading.objects
        self.observer = Observer(self, assumed.fields)
        self.result = self.observer.new_site(family=CellType)
        self.output: Site | None = None

    def begin_pass(self) -> None:
        super().begin_pass()
        self.known: list[Any] = []
        self.sources: set[int] = set()  # of the other objects that the code refers to
        self.handed_out: list[Shape] = []  # the containers that may reach Python again
        self.held: list[Shape] = []  # what generators hold across a `yield`
        self.late_words: list[Callable[[], int]] = []
        self.functions: dict[Hashable, int] = {}
        self.chains: dict[tuple[Site | Record, str], int] = {}

    def slot(self, key: Hashable, words: int = 1) -> int:
        if key not in self._slots:
            self._slots[key], self.words = self.words, self.words + words
        return self._slots[key]

    def chain_of(self, kind: tuple[Site | Record, str]) -> int:
        """The slot that leads to every copy of a shape, or of a field with that shape and name."""
        return self.chains.setdefault(kind, self.slot(("chain", len(self.chains))))

    def number_of(self, thing: Any) -> int:
        for number, each in enumerate(self.known):
            if each is thing or (type(each) is Conversion is type(thing) and each == thing):
                return number
        self.known.append(thing)
        return len(self.known) - 1

    def may_be_held(self, container: Shape) -> bool:
        """Whether the function is a generator that may use such a container after a `yield`."""
        waiting = [*self.held, *(root.shape for root in self.roots.values())] * self.is_generator
        met: list[Shape] = []
        while waiting and container not in met:
            for part in shapes.within(waiting.pop()):
                if part not in met:
                    met.append(part)
                    waiting += [part.item] if isinstance(part, Site) else []
        return container in met

    def object_of(self, shape: Constant) -> Any:
        return Source(shape.value) if shape.origin == "read" else shape.value

    def set_of(self, item: Shape) -> Record:
        """The shape in which a frozenset is built."""
        if item not in self._drafts:
            sites = map(self.observer.new_site, (item, shapes.INT, shapes.INT))
            self._drafts[item] = Record(set, tuple(sites))
        return self._drafts[item]

    def memo_body(self, wrapper: int, function: int) -> Callable[[], None]:
        self.memo_sources[function] = wrapper
        return memo_table.run_memoised

    def memo_slot(self, callee: subroutines.Subroutine, key: Record, result: Shape) -> int:
        source = self.memo_sources[callee.scope]
        self.memos[source] = MemoLayout(source, self.slot(("memo", source)), key, result)
        return self.memos[source].slot

    def outside_value(self, code: CallContext, source: int) -> Value | Choice | None:
        """The result of a read, unless it is the same as for a step of a search."""
        value = self.objects[source]
        if value is print:
            return Static(output.printed)
        if value is KeyboardInterrupt or value is BaseException:
            raise Unsupported(f"it may catch {value.__name__}", "catch it outside the function")
        kind = self.environment.descriptions[source].kind
        if kind not in ("copied", "variable"):
            return None
        root = self._root(code, source, is_variable=kind == "variable")
        found = memory.load(code, root.shape, code.offset("%data", root.slot))
        return boxes.content(code, found) if isinstance(found, Box) else found

    def assign(self, code: CallContext, read: Read, value: Value) -> None:
        variable = variable_of(read, self.objects[read.parent or 0])
        assert variable is not None
        self.has_effects_within |= code.subroutine is not None
        if variable.key not in self.assumed.variables:
            self.assumed.variables = self.assumed.variables | {variable.key}
            raise _Learned
        root = self._root(code, code.source(read), is_variable=True)
        box = memory.load(code, root.shape, code.offset("%data", root.slot))
        assert isinstance(box, Box)
        boxes.assign(code, box, value)

    def _root(self, code: CallContext, source: int, *, is_variable: bool) -> Root:
        if source not in self.roots:
            value = self.objects[source]
            is_contents = type(value) is Contents
            value = value.owner if is_contents else value.value if is_variable else value
            try:
                base = tables.checked_base(type(value)) if is_contents else None
                shape = shapes.NOTHING if value is MISSING else self.observer.shape_of(value, base)
            except Unsupported as refusal:
                raise Unsupported(f"{code.name_of(source)} {refusal.reason}", refusal.fix) from None
            if is_variable:
                shape = self.observer.new_site(shape, CellType)
                self.assigned[source] = None
            self.roots[source] = Root(source, shape, self.slot(source, width(shape)), is_contents)
        return self.roots[source]


def _function_of(step: Any) -> Any:
    """What a decorated function, or a method that is one, was made from."""
    return getattr(step, "__func__", step).__wrapped__


class _Learned(Exception):
    """The assumptions of a translation have turned out to be too few."""


@dataclass
class CallTranslation:
    """The texts of two modules, for `run` and for all else in `_modules`; or else a `refusal`."""

    environment: CallEnvironment
    longs: frozenset[int]
    refusal: Uncompilable | None = None
    searching: str = ""
    copying: str = ""
    exits: Sequence[tuple[Line, Cause]] = ()
    known: tuple[Any, ...] = ()
    #: The sources of the functions and objects that values may stand for.
    sources: Sequence[int] = ()
    #: The variables that `copy_out` gives, each as its source and its read.
    assigned: Sequence[tuple[int, Read]] = ()
    #: For each memo: its source, its slot, and the words in an entry.
    memos: Sequence[tuple[int, int, int]] = ()
    prints: bool = False
    is_generator: bool = False
    changes_arrays: bool = False
    changes_objects: bool = False
    has_changes: bool = False
    may_catch: bool = False
    has_own_order: bool = False
    uses_cache: bool = False


def translations(
    steps: Sequence[Any], keywords: tuple[str, ...], longs: frozenset[int]
) -> Iterator[CallTranslation]:
    """Those in the cache that may suit a call, and then a new one.

    Only their code can tell whether they do, since it checks the types of the data.
    """
    given = len(steps), keywords, longs, _OWN_OBJECTS
    stored = StoredTranslation(__name__, steps, given)
    for environment, parts in stored.load():
        yield CallTranslation(environment, *parts)
    yield translate(steps, keywords, longs, stored=stored)


def translate(
    steps: Sequence[Any],
    keywords: tuple[str, ...],
    longs: frozenset[int],
    runner: Runner = run,
    stored: StoredTranslation | None = None,
) -> CallTranslation:
    assumed = Assumptions()
    while True:
        inferred = CallInference(steps, keywords, longs, assumed, runner)
        try:
            searching, copying = until_settled(inferred, _modules)
        except _Learned:
            continue
        except Uncompilable as refusal:
            if _learns_fields(inferred):
                continue
            return CallTranslation(inferred.environment, longs, refusal.with_traceback(None))
        made = CallTranslation(
            inferred.environment,
            longs,
            searching=searching,
            copying=copying,
            exits=list(inferred.exits),
            known=tuple(inferred.known),
            sources=sorted(inferred.sources),
            assigned=[(each, list(inferred.environment.reads)[each]) for each in inferred.assigned],
            memos=[
                (each.source, each.slot, memo_table.entry_width(*each[2:]))
                for each in inferred.memos.values()
            ],
            is_generator=inferred.is_generator,
            prints=inferred.output is not None,
            changes_arrays=inferred.changes_arrays,
            changes_objects=bool(assumed.fields) or inferred.environment.assigns_attributes,
            has_changes=bool(inferred.assigned or inferred.chains or inferred.changes_arrays),
            may_catch=inferred.may_catch,
            has_own_order=inferred.loops_over_sets,
            uses_cache=inferred.uses_cache,
        )
        if stored:
            stored.store(made.environment, inferred.reading, list(vars(made).values())[1:])
        return made


def _learns_fields(inferred: CallInference) -> bool:
    sites = inferred.sites
    more = {key for key in inferred.observer.fixed_fields if key in sites and sites[key].boxed}
    inferred.assumed.fields |= more
    return bool(more)


def _modules(inferred: Any) -> tuple[str, str]:
    if _learns_fields(inferred):
        raise _Learned
    code, copying = CallContext(inferred, {}), CallContext(inferred, {})
    copying.declare_poll()
    code.declare_poll(reads_memory=inferred.output is not None)
    if inferred.is_generator:
        inferred.frame_words = _resume(code)
    else:
        inferred.run(code, Call(_drive, []), "done", True)
    search = code.entry_point("run")
    if inferred.current.is_stale:
        raise Restart
    if inferred.is_generator:
        _check_resumable(inferred)
    if inferred.uses_cache and (inferred.has_effects_within or inferred.output):
        raise Unsupported(
            "it has side effects, and calls a function under functools.cache",
            "write @clew.compiled(memo=True) in place of that decorator",
        )
    bodies: dict[str, Callable[[CallContext], None]] = {
        "copy_in": _copy_all_in,
        "copy_out": _copy_all_out,
        "store": scalar_lists.store_all,
    }
    if inferred.output is not None:
        bodies["printed"] = output.give_text
    for i, layout in enumerate(list(inferred.memos.values())):

        def entries_out(inner: CallContext, layout: MemoLayout = layout) -> None:
            inner.may_poll = True
            inner.begin_call()
            memo_table.copy_entries_out(inner, *layout[1:])

        bodies[f"copy_out_memo{i}"] = entries_out
    copying.origin = code.origin
    others = [copying.entry_point(name, body) for name, body in bodies.items()]
    late = [
        f"@late{i} = private constant i64 {each()}" for i, each in enumerate(inferred.late_words)
    ]
    common = [LAST_EXIT, *late, METADATA]
    return (
        "\n".join([search, *code.definitions.values(), *common]),
        "\n".join([*others, *copying.definitions.values(), *common]),
    )


def _drive() -> None:
    _give(_call_function())


def _drive_generator() -> None:
    for item in _giving_result(_call_function()):
        _give((True, item))
        _suspend()


def _giving_result(generator: Any) -> Iterator[Any]:
    _give((False, (yield from generator)))


@primitive
def _suspend(code: CallContext) -> Value:
    generators.suspend(code, 1)
    return NONE


def _resume(code: CallContext) -> int:
    """Write `run` for a generator, and return the words in its frame."""
    code.prologue.append(
        f"%frame_at = getelementptr i64, ptr %data, i64 {code.inferred.slot('frame')}"
    )
    code.prologue.append("%frame = load ptr, ptr %frame_at")
    code.mark_stack()
    code.store("i64", 0, "%spent")
    code.store("i64", UNBOUND, code.field("ptr", "%data", code.inferred.slot("result")))
    return generators.run_resumably(code, Call(_drive_generator, []))


def _check_resumable(inferred: CallInference) -> None:
    """Refuse a generator that the interpreter could not follow up to the same `yield`."""
    environment = inferred.environment
    reads = zip(environment.reads, environment.descriptions, inferred.objects, strict=True)
    causes = {
        "yields within a `try`": inferred.yields_within_try,
        "loops over a set": inferred.loops_over_sets,
        "calls a cached function": inferred.uses_cache or inferred.memos,
        "reads a value that belongs to a class": any(
            read.how in ("member", "attribute")
            and source not in environment.variable_names
            and (description.kind == "copied" or type(value) is bool)
            for source, (read, description, value) in enumerate(reads)
        ),
    }
    for cause, applies in causes.items():
        if applies:
            raise Unsupported(f"it is a generator that {cause}", _CONSUMER_FIX)


@primitive
def _call_function(code: CallContext) -> Outcome:
    inferred = code.inferred
    function, *values = (code.plain(Read(None, "step", i)) for i in range(len(inferred.steps)))
    count = len(values) - len(inferred.keywords)
    return Call(function, values[:count], dict(zip(inferred.keywords, values[count:], strict=True)))


@primitive
def _give(code: CallContext, value: Value) -> Value:
    check_known(value)
    if value.family is GeneratorType:
        raise Unsupported("it returns an iterator", _CONSUMER_FIX)
    site = code.inferred.result
    boxes.assign(code, Box(site, code.field("ptr", "%data", code.inferred.slot("result"))), value)
    return NONE


def _copy_all_in(code: CallContext) -> None:
    inferred = code.inferred
    code.begin_call()
    cleared = len(code.lines)
    copy_in(
        code, inferred.result, code.known(MISSING), code.offset("%data", inferred.slot("result"))
    )
    if inferred.is_generator:
        code.store("i64", 0, frame := allocate(code, inferred.frame_words))
        code.store("ptr", frame, code.offset("%data", inferred.slot("frame")))
    if inferred.output is not None:
        code.store(
            "ptr", header := allocate(code, 3), code.offset("%data", inferred.slot("output"))
        )
        for i, word in enumerate((header, "null", "null")):
            code.store("ptr", word, code.offset(header, i))
    for root in list(inferred.roots.values()):
        copy = copy_contents_in if root.is_contents else copy_in
        copy(code, root.shape, code.found(root.source), code.offset("%data", root.slot))
    copying, code.lines = code.lines[cleared:], code.lines[:cleared]
    for slot in inferred.chains.values():  # which are known only now, and must begin empty
        code.store("ptr", "null", code.offset("%data", slot))
    code.lines += copying
    code.store("ptr", code.load("ptr", "%top"), "%copies_end")


def _copy_all_out(code: CallContext) -> None:
    """The argument is a list, which gets the result and then each assigned variable."""
    inferred = code.inferred
    roots = (inferred.roots[source] for source in inferred.assigned)
    variables: list[Any] = [
        (inferred.result, inferred.slot("result")),
        *(root[1:3] for root in roots),
    ]
    for site, slot in variables:
        value = copy_out.variable(code, site, code.offset("%data", slot))
        code.perform("PyList_Append", "%argument", value)
        code.release(value)
    for kind, slot in list(inferred.chains.items()):
        if not scalar_lists.holds_scalars(*kind):
            copy_out.list_changes(code, *kind, code.offset("%data", slot))
