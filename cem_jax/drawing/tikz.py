"""Draws a graph or a colouring in TikZ."""

import textwrap

import numpy as np

from cem_jax.drawing.figures import COLOURS
from cem_jax.drawing.geometry import Sketch
from cem_jax.drawing.subjects import Subject

_MOST_EDGES = 2100  # TeX is slow on more, and soon runs out of memory
_POINTS_A_CM = 28.45
_CONTROL = 0.3915  # how far TikZ puts the control points of a bent edge, as a share of its length


def pictures(subject: Subject) -> list[str]:
    """One tikzpicture for a graph, or one for each colour; none if there is too much to draw."""
    if not (sketch := subject.sketch(most_edges=_MOST_EDGES)):
        return []
    layers = subject.layers(sketch)
    if subject.colours:
        return [_picture(layer, subject, 3.4, ink) for layer, ink in zip(layers, COLOURS)]
    return [_picture(layers[0], subject, float(np.clip(0.9 * len(sketch.points) ** 0.5, 3, 6.5)), "#000000")]


def _picture(sketch: Sketch, subject: Subject, unit: float, ink: str) -> str:
    """`unit` is half its width, in centimetres."""
    points_a_unit = unit * _POINTS_A_CM
    radius, places = sketch.labelled(points_a_unit)
    inside, radius = places is sketch.points, radius * points_a_unit
    fills = [bytes(fill).hex().upper() for fill in (255 * subject.fills(inside)).round().astype(int).tolist()]
    tints = {fill: f"tint{number}" for number, fill in enumerate(dict.fromkeys(fills))}
    width = np.clip(5 / np.sqrt(len(sketch.edges) + 1), 0.1, 0.7)
    arrows = f", -stealth, shorten >={radius:.2f}pt" if subject.directed else ""
    size, rim = min(8, 1.15 * radius) if inside else 6, min(0.4, radius / 5)
    lines = [
        *(rf"\definecolor{{{name}}}{{HTML}}{{{code}}}" for code, name in tints.items()),
        rf"\definecolor{{ink}}{{HTML}}{{{ink[1:]}}}",
        rf"\tikzset{{edge/.style={{ink, line width={width:.2f}pt{arrows}}}}}",
        *_loop(r"\v/\x/\y", _placed(sketch.points * unit), r"\coordinate (\v) at (\x,\y);"),
        *_edges(sketch),
    ]
    for fill, tint in tints.items():
        disc = rf"\filldraw[fill={tint}, line width={rim:.2f}pt] (\v) circle[radius={radius:.2f}pt];"
        lines += _loop(r"\v", [str(vertex) for vertex, own in enumerate(fills) if own == fill], disc)
    if places is not None:
        label = rf"\node[font=\fontsize{{{size:.1f}}}{{0}}\selectfont, inner sep=0] at "
        if inside:
            lines += _loop(r"\v", [f"0,...,{len(places) - 1}"], label + r"(\v) {\v};")
        else:
            lines += _loop(r"\v/\x/\y", _placed(places * unit), label + r"(\x,\y) {\v};")
    return "\n".join([r"\begin{tikzpicture}", textwrap.indent("\n".join(lines), "  "), r"\end{tikzpicture}"])


def _placed(points: np.ndarray) -> list[str]:
    return [f"{vertex}/{point.real:.3f}/{point.imag:.3f}" for vertex, point in enumerate(points)]


def _edges(sketch: Sketch) -> list[str]:
    lines = []
    for bend in np.unique(sketch.bends):
        # This looseness makes the curve an arc of a circle.
        degrees, looseness = np.degrees(2 * np.arctan(bend)), (1 + bend**2) / 3 / _CONTROL
        arc = f"to[bend left={degrees:.0f}, looseness={looseness:.2f}]"
        pairs = [f"{u}/{v}" for u, v in sketch.edges[sketch.bends == bend].tolist()]
        lines += _loop(r"\u/\v", pairs, rf"\draw[edge] (\u) {arc if bend else '--'} (\v);")
    return lines


def _loop(variables: str, items: list[str], body: str) -> list[str]:
    head = rf"\foreach {variables} in {{{', '.join(items)}}}"
    return [*textwrap.wrap(head, 100, subsequent_indent="    ", break_on_hyphens=False), f"  {body}"]
