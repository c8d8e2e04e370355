"""The user's kernel and reference, as functions of named values that return their results in one order."""

import os
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor

from optest.ops.examples import modules
from optest.ops.examples.arguments import Template, read_results, require_tensors
from optest.ops.examples.devices import Placement


@dataclass
class ExampleReference:
    function: Callable[..., Any]
    template: Template
    state: Mapping[str, str]  # the input that each of its parameters and buffers is, by the module's own name
    placement: Placement
    keys: tuple[Any, ...] = ()  # of the dict that it last returned
    written: dict[str, str] = field(default_factory=dict)  # the input that each further output is the new value of

    def __call__(self, tensors: Mapping[str, Tensor], scalars: Mapping[str, Any]) -> dict[str, Tensor]:
        returned, after = self.run(tensors, scalars)
        return returned | {name: after[source] for name, source in self.written.items()}

    def run(
        self, tensors: Mapping[str, Tensor], scalars: Mapping[str, Any]
    ) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """What it returns, and the inputs afterwards. A module remembers nothing from one call to the next."""
        module, state = modules.module_of(self.function), modules.state_of(self.function)
        new = {id(state[at]): tensors[name] for at, name in self.state.items()}

        def replaced(tensor: Tensor) -> Tensor:
            if id(tensor) in new:
                return new[id(tensor)]
            return tensor.to(self.placement.device) if self.placement.moves else tensor

        with nullcontext() if module is None else modules.lent(module, replaced):
            value = self.template.call(self.function, {**scalars, **tensors})
            after = modules.state_of(self.function)  # a buffer may have been replaced, and not written into
        self.keys = tuple(value) if isinstance(value, dict) else ()
        require_tensors(returned := read_results(value, {*tensors, *scalars}, self.placement.device))
        return returned, {**tensors, **{name: after[at] for at, name in self.state.items()}}


@dataclass
class ExampleKernel:
    function: Callable[..., Any]
    template: Template
    sources: Mapping[str, modules.Source]  # of its parameters and buffers
    state: Mapping[str, str]  # the input that each of the reference's is
    returned: tuple[str, ...]
    keys: tuple[Any, ...]  # of the dict that the reference returns, if it does
    written: Mapping[str, str]
    aliases: Mapping[str, str]  # the returned outputs that are written inputs, which a kernel need not return
    placement: Placement
    host_results: frozenset[str]  # those that the reference leaves on the CPU
    alike: frozenset[str]  # its tensors that have their sources' dtypes, and so follow them into another
    _home: int = field(default_factory=os.getpid)  # the process in which `function` is the caller's own
    _loan: ExitStack | None = None
    _is_placed: bool = False
    _loaded: dict[str, tuple[Tensor, int, bool]] = field(default_factory=dict)

    def __call__(self, **values: Any) -> Any:
        torch.clear_autocast_cache()
        self._place_module()
        if self.sources:
            self._load({at: values[name] for at, name in self.state.items()})
        # A backend has every tensor on one device, and expects every result there.
        device, on_host = self.placement.device, self.placement.on_host - {*self.state.values()}
        copies = {name: values[name].to("cpu", copy=True) for name in on_host}
        value = self.template.call(self.function, values | copies)
        for name in on_host & {*self.written.values()}:
            values[name].copy_(copies[name])
        if isinstance(value, dict) and value.keys() == {*self.keys}:
            value = {key: value[key] for key in self.keys}
        found = read_results(value, values, device)
        found |= {name: found[name].to(device) for name in self.host_results if isinstance(found.get(name), Tensor)}
        if self.sources:
            self._unload(values)
        if not found and self.aliases.keys() == {*self.returned}:
            found = {name: values[source] for name, source in self.aliases.items()}
        results = [found[name] for name in self.returned] if found.keys() == {*self.returned} else [*found.values()]
        results += [values[source] for source in self.written.values()]
        return results[0] if len(results) == 1 else results

    def close(self) -> None:
        if self._loan:
            self._loan.close()

    def _place_module(self) -> None:
        if self._is_placed or (module := modules.module_of(self.function)) is None:
            return
        self._is_placed = True
        if self._home == os.getpid():
            self._loan = ExitStack()
            self._loan.enter_context(modules.lent(module, modules.cloned))
        if self.placement.moves:
            module.to(self.placement.device)

    def _load(self, state: Mapping[str, Tensor]) -> None:
        """Only what has changed since the last call, so that a cache which is keyed on too little goes stale."""
        module = modules.module_of(self.function)
        assert module is not None
        marks = {
            at: (each, 0 if each.is_inference() else each._version, each.requires_grad) for at, each in state.items()
        }
        changed = {at for at, mark in marks.items() if not _is_same(mark, self._loaded.get(at))}
        values = {
            name: modules.value_of(source, state)
            for name, source in self.sources.items()
            if (changed if callable(source) else source in changed)
        }
        own = modules.state_of(module)
        for name, value in values.items():
            if name in self.alike and own[name].dtype != value.dtype:
                own[name].detach_().data = own[name].data.to(value.dtype)
        if values:
            modules.load(module, values)
        self._loaded = marks

    def _unload(self, values: Mapping[str, Tensor]) -> None:
        """So that a change to the module's state is a change to an input."""
        own = modules.state_of(self.function)
        for name, source in self.sources.items():
            if isinstance(source, str) and own[name].dtype == values[self.state[source]].dtype:
                values[self.state[source]].data.copy_(own[name].detach())


def _is_same(mark: tuple[Tensor, int, bool], other: tuple[Tensor, int, bool] | None) -> bool:
    return other is not None and mark[0] is other[0] and mark[1:] == other[1:]
