"""What a client may be asked to do on its whiteboard."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, Field, model_validator

MAX_SHAPES = 200
MAX_POINTS = 500

Cell = Annotated[int, Field(ge=0, le=8, strict=True)]
Coordinate = Annotated[float, Field(ge=0, le=100)]

SHAPE_NEEDS = {
    "line": ["x", "y", "x2", "y2"],
    "circle": ["x", "y", "size"],
    "rect": ["x", "y", "x2", "y2"],
    "point": ["x", "y"],
    "path": ["points"],
    "text": ["x", "y", "text"],
}
ACTION_NEEDS = {
    "none": [],
    "mark_cell": ["position"],
    "guess": ["guess"],
    "describe": ["description"],
    "draw": ["draw_shapes"],
}


def _require(value: BaseModel, kind: str, fields: list[str]) -> None:
    if missing := [field for field in fields if getattr(value, field) in (None, "", [])]:
        raise ValueError(f"{kind} needs {', '.join(missing)}")


class Point(BaseModel):
    x: Coordinate
    y: Coordinate


class Shape(BaseModel):
    shape: Literal["line", "circle", "rect", "point", "path", "text"]
    x: Coordinate | None = None
    y: Coordinate | None = None
    x2: Coordinate | None = Field(None, description="A line's end, or a rect's far corner.")
    y2: Coordinate | None = None
    size: Coordinate | None = Field(None, description="A circle's radius, or the height of text.")
    points: Annotated[list[Point], Field(max_length=MAX_POINTS)] | None = None
    text: Annotated[str, Field(max_length=200)] | None = None
    color: Annotated[str, Field(pattern="^(#[0-9A-Fa-f]{3,8}|[A-Za-z]{3,20})$")] | None = Field(
        None, description="A colour name or #rrggbb."
    )
    filled: bool | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        _require(self, self.shape, SHAPE_NEEDS[self.shape])
        return self


class WhiteboardAction(BaseModel):
    type: Literal["none", "mark_cell", "guess", "describe", "draw"]
    position: Cell | None = Field(None, description="For mark_cell: 0 to 8.")
    guess: Annotated[str, Field(max_length=200)] | None = None
    description: Annotated[str, Field(max_length=1000)] | None = None
    draw_shapes: Annotated[list[Shape], Field(max_length=MAX_SHAPES)] | None = Field(
        None, description="For draw: shapes on a grid from 0 to 100."
    )

    @model_validator(mode="after")
    def _complete(self) -> Self:
        _require(self, self.type, ACTION_NEEDS[self.type])
        return self
