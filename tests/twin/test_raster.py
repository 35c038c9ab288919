import numpy as np
import pytest
import shapely

from slipstream_sim.racing.lens import HEIGHT, PIXELS, WIDTH
from slipstream_sim.twin import raster


@pytest.mark.parametrize("seed", range(25))
def test_each_pixel_gets_the_area_that_a_polygon_covers(seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(7) + rng.uniform(0, 0.9, 7)) * 2 * np.pi / 7
    reach = rng.uniform(0.1, 1, 7) * rng.choice([0.7, 10, 300])
    corners = rng.uniform(0, (WIDTH, HEIGHT)) + (reach * [np.cos(angles), -np.sin(angles)]).T
    if seed % 3 == 0:  # Level and upright edges, on the pixels' own borders.
        corners = shapely.get_coordinates(shapely.box(*corners[0].round(), 200, 125, ccw=False))[:4]

    canvas = np.zeros(raster.CANVAS, np.float32)
    points = [(x - WIDTH / 2, y - HEIGHT / 2, 1.0) for x, y in corners]
    for a, b in zip(points, points[1:] + points[:1], strict=True):
        raster.add_edge(canvas, a, b, 1.0)
    raster.integrate(canvas)

    rows, columns = np.divmod(np.arange(PIXELS), WIDTH)
    pixels, polygon = shapely.box(columns, rows, columns + 1, rows + 1), shapely.Polygon(corners)
    expected = shapely.contains(polygon, pixels).astype(float)
    crossed = shapely.intersects(polygon.boundary, pixels)
    expected[crossed] = shapely.area(shapely.intersection(polygon, pixels[crossed]))
    assert np.abs(np.abs(canvas[:PIXELS]) - expected).max() < 1e-3
