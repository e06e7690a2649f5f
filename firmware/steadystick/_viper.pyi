from array import array
from collections.abc import Callable
from typing import TypeVar

_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., object])

class ptr32(array[int]):
    def __init__(self, buffer_or_address: array[int] | int) -> None: ...

class micropython:
    @staticmethod
    def viper(function: _Function) -> _Function: ...
    @staticmethod
    def native(function: _Function) -> _Function: ...

def const(value: _Value) -> _Value: ...
def words(count: int) -> ptr32: ...
