"""What a survey or a site holds, and what in it looks like a mistake."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from floorfix.core.floor import Floor
from floorfix.core.survey import Survey
from floorfix.evaluation.coverage import sensed
from floorfix.site.calibration import FEWEST_SPOTS
from floorfix.site.layout import Layout
from floorfix.site.site import Site

Inventory = dict[str, Any]

OFF_THE_PLAN = 1.0  # metres past its edge
STRAY = 20  # times the distance from the middle that holds nine in ten captures
WIDEST_SITE = 5000  # metres


def survey_inventory(survey: Survey) -> Inventory:
    addresses = {address for c in survey.captures if c.scan for address in c.scan.address.tolist()}
    return _inventory(
        Layout.of(survey),
        kind="survey",
        access_points=len(addresses),
        devices=len({capture.device for capture in survey.captures} - {""}),
        headings=sum(not np.isnan(capture.heading) for capture in survey.captures),
    )


def site_inventory(site: Site) -> Inventory:
    return _inventory(site.layout, kind="site", method=site.method_name, **site.created_with)


def describe(inventory: Inventory) -> str:
    """Return the inventory as a list, a table of floors, and the remarks."""

    def spelled(value: Any) -> str:
        return f"{value:,}" if type(value) is int else str(value)

    lines = [f"{inventory['kind'].capitalize()} {inventory['name']}"]
    apart = ("kind", "name", "floors", "remarks")
    lines += [
        f"  {key.replace('_', ' '):15}{spelled(v)}" for key, v in inventory.items() if v and key not in apart
    ]
    if floors := inventory["floors"]:
        keys = [key for key in floors[0] if key in ("floor", "captures") or any(row[key] for row in floors)]
        cells = [
            keys,
            *([spelled("-" if row[key] in ("", None) else row[key]) for key in keys] for row in floors),
        ]
        widths = [max(map(len, column)) for column in zip(*cells)]
        lines += ["", *("  " + "  ".join(map(str.rjust, row, widths)) for row in cells)]
    return "\n".join(lines + [f"\nNote: {remark}" for remark in inventory["remarks"]])


def _inventory(layout: Layout, **more: Any) -> Inventory:
    where = layout.georeference
    spots = len(np.unique(np.c_[layout.floor, layout.xy.round(1)][sensed(layout)], axis=0))
    return {
        "name": layout.name,
        "captures": len(layout.ids),
        "spots": spots,
        "photos": int(layout.photo_count.sum()),
        "scans": int(layout.has_scan.sum()),
        "bare_places": int(np.sum(~sensed(layout))),
        "walks": len(set(layout.walks) - {""}),
        "labels": len(set(layout.labels) - {""}),
        "paths": len(layout.links),
        "origin": where and f"{where.lat:.6f}, {where.lon:.6f}, +y at {where.bearing:g}°",
        **more,
        "floors": [_floor(layout, layout.floors[number]) for number in sorted(layout.floors)],
        "remarks": list(_remarks(layout, spots)),
    }


def _floor(layout: Layout, floor: Floor) -> dict[str, Any]:
    here = layout.floor == floor.number
    x, y = (f"{axis.min():.1f} to {axis.max():.1f}" if len(axis) else None for axis in layout.xy[here].T)
    plan = floor.picture
    return {
        "floor": floor.number,
        "name": floor.name,
        "captures": int(here.sum()),
        "photos": int(layout.photo_count[here].sum()),
        "scans": int(layout.has_scan[here].sum()),
        "x": x,
        "y": y,
        "plan": plan and f"{plan.width * plan.resolution:.1f} by {plan.height * plan.resolution:.1f} m",
    }


def _remarks(layout: Layout, spots: int) -> Iterator[str]:
    if not spots:
        yield "there are no photos and no WiFi scans yet."
        return
    if spots < FEWEST_SPOTS:
        yield f"with fewer than {FEWEST_SPOTS} spots, radii cannot be measured, and will be wide."
    distance = np.hypot(*(layout.xy - np.median(layout.xy, axis=0)).T)
    if distance.max() > STRAY * (usual := max(float(np.percentile(distance, 90, method="lower")), 1)):
        yield f"capture {layout.ids[distance.argmax()]} is {distance.max():,.0f} m from the others' middle."
    if 2 * usual > WIDEST_SITE:
        yield f"the captures spread over {2 * usual:,.0f} m; are x and y in metres?"
    for floor in layout.floors.values():
        rows = np.flatnonzero(layout.floor == floor.number)
        if (plan := floor.picture) and not len(rows):
            yield f"floor {floor.number} has a plan, but no captures."
        elif plan:
            pixels, margin = plan.to_pixels(layout.xy[rows]), OFF_THE_PLAN / plan.resolution
            if (off := ((pixels < -margin) | (pixels - margin > (plan.width, plan.height))).any(1)).any():
                yield (
                    f"{off.sum()} of floor {floor.number}'s captures are off its plan, such as "
                    f"{layout.ids[rows[off][0]]}; check the plan's scale and origin, and that y goes up."
                )
