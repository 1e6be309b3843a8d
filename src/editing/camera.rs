//! The [`Camera`] says which part of the world the canvas shows, and converts between cells and pixels. Pixels are
//! physical ones, counted from the canvas's top-left corner.

use crate::format::viewer::{Place, Viewpoint};
use crate::pattern::raster::View;
use crate::render::scene::Placement;
use crate::rule::look::Lattice;
use crate::topology::Topology;
use crate::{BigInt, Point, Rect};
use num_traits::{FromPrimitive, ToPrimitive};

pub(crate) type Pixel = [f64; 2];

/// A zoom is the base-2 logarithm of the pixels per cell. At the lower limit, the number of cells across the screen
/// still fits in an `f64`.
const ZOOMS: std::ops::RangeInclusive<f64> = -1005.0..=8.0;
/// Every adapter that Lifeloom supports allows textures of this size.
const MAX_RASTER_SIDE: f64 = 8192.0;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Camera {
    /// The middle of the canvas is this far into the cell at `anchor`.
    anchor: Point,
    fraction: [f64; 2],
    zoom: f64,
    /// The zoom that is being eased towards, and the pixel that stays put meanwhile.
    zoom_animation: Option<(f64, Pixel)>,
    move_animation: Option<MoveAnimation>,
    pub size: Pixel,
    pub lattice: Lattice,
}

/// A smooth move to another view. Any other move of the camera ends it.
#[derive(Clone, Debug, PartialEq)]
struct MoveAnimation {
    target: Place,
    /// Where the middle of the canvas began, in cells from the target.
    start_offset: [f64; 2],
    start_zoom: f64,
    target_zoom: f64,
    /// From 0 to 1.
    progress: f64,
}

impl MoveAnimation {
    /// Advances the flight, and gives the zoom and the middle of the canvas that it has reached.
    fn advance(&mut self, seconds: f64) -> (f64, Place) {
        let doublings = self.target_zoom - self.start_zoom;
        let duration = (0.7 + 0.15 * doublings.abs()).min(2.2);
        self.progress = (self.progress + seconds / duration).min(1.0);
        let eased = self.progress * self.progress * (3.0 - 2.0 * self.progress);
        // The view moves in step with its width, so most of the way is covered while it is zoomed out.
        let width = |share: f64| (-share * doublings).exp2();
        let moved = if doublings.abs() < 0.01 { eased } else { (width(eased) - 1.0) / (width(1.0) - 1.0) };
        let remaining = if moved.is_finite() { 1.0 - moved } else { 0.0 };
        let offset = [0, 1].map(|axis| self.target.offset[axis] + remaining * self.start_offset[axis]);
        (self.start_zoom + eased * doublings, Place { cell: self.target.cell.clone(), offset })
    }
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            anchor: Point::default(),
            fraction: [0.0; 2],
            zoom: 3.0,
            zoom_animation: None,
            move_animation: None,
            size: [1.0; 2],
            lattice: Lattice::Square,
        }
    }
}

fn float(number: &BigInt) -> f64 {
    number.to_f64().unwrap_or(0.0).clamp(-1e307, 1e307)
}

fn whole(number: f64) -> BigInt {
    BigInt::from_f64(number.floor()).unwrap_or_default()
}

impl Camera {
    pub(crate) fn resized(self, size: Pixel) -> Self {
        Self { size, ..self }
    }

    /// Returns the number of pixels per cell.
    pub(crate) fn scale(&self) -> f64 {
        self.zoom.exp2()
    }

    pub(crate) fn middle(&self) -> Pixel {
        self.size.map(|side| side / 2.0)
    }

    /// Returns the smallest `n` for which `2^n` cells span at least one pixel.
    pub(crate) fn shift(&self) -> u32 {
        (-self.zoom - 1e-9).ceil().max(0.0) as u32
    }

    /// Converts a distance on the screen to cells.
    fn to_cells(&self, pixels: Pixel) -> [f64; 2] {
        self.lattice.to_place(pixels.map(|pixels| pixels / self.scale()))
    }

    fn to_pixels(&self, cells: [f64; 2]) -> Pixel {
        self.lattice.to_screen(cells).map(|cells| cells * self.scale())
    }

    /// Returns the position under a pixel, in cells from the anchor.
    fn place_of(&self, pixel: Pixel) -> [f64; 2] {
        let [x, y] = self.to_cells([pixel[0] - self.middle()[0], pixel[1] - self.middle()[1]]);
        [x + self.fraction[0], y + self.fraction[1]]
    }

    pub(crate) fn cell_at(&self, pixel: Pixel) -> Point {
        let place = self.place_of(pixel);
        let [x, y] = if self.shift() == 0 { self.lattice.spot(place, self.anchor.is_odd()).cell } else { place };
        &self.anchor + &Point::new(whole(x), whole(y))
    }

    /// Returns the pixel of the point at the offset `within` from a cell's corner. The result for a very distant cell
    /// is clamped, and still lies far outside the canvas.
    pub(crate) fn pixel_of(&self, cell: &Point, within: [f64; 2]) -> Pixel {
        let offset = cell - &self.anchor;
        let far = 1e7 / self.scale();
        let cells = [float(&offset.x) + within[0] - self.fraction[0], float(&offset.y) + within[1] - self.fraction[1]];
        let [x, y] = self.to_pixels(cells.map(|cells| cells.clamp(-far, far)));
        [x + self.middle()[0], y + self.middle()[1]]
    }

    /// Moves the world on the screen.
    pub(crate) fn pan(&mut self, by: Pixel) {
        self.move_animation = None;
        let [x, y] = self.to_cells(by);
        let place = [self.fraction[0] - x, self.fraction[1] - y];
        self.anchor = &self.anchor + &Point::new(whole(place[0]), whole(place[1]));
        self.fraction = place.map(|cells| cells - cells.floor());
    }

    /// Multiplies the scale by `2^doublings` at once. The point of the world at `pivot` stays where it is.
    pub(crate) fn zoom_by(&mut self, doublings: f64, pivot: Pixel) {
        let offset = [pivot[0] - self.middle()[0], pivot[1] - self.middle()[1]];
        self.pan(offset.map(|pixels| -pixels));
        self.zoom = (self.zoom + doublings).clamp(*ZOOMS.start(), *ZOOMS.end());
        self.pan(offset);
    }

    /// Like [`Self::zoom_by`], over the next few frames.
    pub(crate) fn animate_zoom_by(&mut self, doublings: f64, pivot: Pixel) {
        let target = self.zoom_animation.map_or(self.zoom, |(target, _)| target) + doublings;
        self.zoom_animation = Some((target.clamp(*ZOOMS.start(), *ZOOMS.end()), pivot));
    }

    /// Moves smoothly to the view that `arrange` gives a camera at once.
    pub(crate) fn animate_to(&mut self, arrange: impl FnOnce(&mut Self)) {
        let mut target = self.clone();
        arrange(&mut target);
        let apart = &self.anchor - &target.anchor;
        let apart = [float(&apart.x), float(&apart.y)];
        self.zoom_animation = None;
        self.move_animation = Some(MoveAnimation {
            start_offset: [0, 1].map(|axis| apart[axis] + self.fraction[axis] - target.fraction[axis]),
            target: Place { cell: target.anchor, offset: target.fraction },
            start_zoom: self.zoom,
            target_zoom: target.zoom,
            progress: 0.0,
        });
    }

    /// Says whether the camera is still moving.
    pub(crate) fn animate(&mut self, seconds: f64) -> bool {
        if let Some(mut move_animation) = self.move_animation.take().filter(|_| self.zoom_animation.is_none()) {
            let (zoom, middle) = move_animation.advance(seconds);
            self.zoom = zoom;
            self.look_at(&middle);
            self.move_animation = (move_animation.progress < 1.0).then_some(move_animation);
        }
        if let Some((target, pivot)) = self.zoom_animation {
            let rest = target - self.zoom;
            let has_arrived = rest.abs() < 0.003;
            self.zoom_by(if has_arrived { rest } else { rest * (1.0 - (-seconds * 15.0).exp()) }, pivot);
            self.zoom_animation.take_if(|_| has_arrived);
        }
        self.zoom_animation.is_some() || self.move_animation.is_some()
    }

    pub(crate) fn set_scale(&mut self, pixels: f64) {
        self.zoom = pixels.log2().clamp(*ZOOMS.start(), *ZOOMS.end());
        self.zoom_animation = None;
        self.move_animation = None;
    }

    pub(crate) fn centre_on(&mut self, rect: &Rect) {
        self.anchor = rect.centre();
        self.fraction = [rect.width(), rect.height()].map(|cells| if cells.bit(0) { 0.5 } else { 0.0 });
    }

    /// Returns the current view. `display_scale` is the number of physical pixels per point.
    pub(crate) fn viewpoint(&self, display_scale: f64) -> Viewpoint {
        let middle = Place { cell: self.anchor.clone(), offset: self.fraction };
        Viewpoint { middle, scale: Some(self.scale() / display_scale) }
    }

    /// Centres the view on a position, without changing the zoom.
    pub(crate) fn look_at(&mut self, Place { cell, offset }: &Place) {
        self.anchor = cell + &Point::new(whole(offset[0]), whole(offset[1]));
        self.fraction = offset.map(|cells| cells - cells.floor());
    }

    /// Moves the view over the world.
    pub(crate) fn move_by(&mut self, cells: [f64; 2]) {
        let offset = [0, 1].map(|axis| self.fraction[axis] + cells[axis].clamp(-1e300, 1e300));
        self.look_at(&Place { cell: self.anchor.clone(), offset });
    }

    /// Returns the largest scale at which all of `rect` is visible.
    pub(crate) fn scale_for(&self, rect: &Rect) -> f64 {
        let [width, height] = [rect.width(), rect.height()].map(|cells| float(&cells));
        let [width, height] = [width + height * self.lattice.lean(), height * self.lattice.row_pitch()];
        (self.size[0] / width).min(self.size[1] / height)
    }

    /// Shows all of `rect`, with cells of at most `largest` pixels.
    pub(crate) fn fit(&mut self, rect: &Rect, largest: f64) {
        let scale = (0.94 * self.scale_for(rect)).min(largest);
        // Whole pixels keep small cells crisp.
        self.set_scale(if scale >= 2.0 { scale.floor() } else { scale });
        self.centre_on(rect);
    }

    /// Moves smoothly towards `rect`, and zooms out if it would not fit. Returns whether the camera has further to go.
    pub(crate) fn follow(&mut self, rect: &Rect, seconds: f64) -> bool {
        let share = 1.0 - (-seconds * 8.0).exp();
        let excess = (self.scale() / (0.85 * self.scale_for(rect))).log2().max(0.0);
        self.zoom_by(-if excess > 1.0 { excess - 0.5 } else { excess * share }, self.middle());
        let target = self.pixel_of(&rect.min, [rect.width(), rect.height()].map(|cells| float(&cells) / 2.0));
        let offset = [self.middle()[0] - target[0], self.middle()[1] - target[1]];
        if offset[0].abs() > self.size[0] / 3.0 || offset[1].abs() > self.size[1] / 3.0 {
            self.centre_on(rect);
        } else {
            self.pan(offset.map(|pixels| pixels * share));
        }
        excess > 0.01 || offset[0].hypot(offset[1]) > 1.0
    }

    /// Returns the cells that are on the canvas or within `margin` pixels of it.
    pub(crate) fn visible(&self, margin: f64) -> Rect {
        let [left, top] = [-margin; 2];
        Rect::spanning(
            &self.cell_at([left, top]).offset(-1, -1),
            &self.cell_at(self.size.map(|side| side + margin)).offset(1, 1),
        )
    }

    /// Returns the view that covers `rect` at this zoom. It has two spare texels, because an engine may shift it.
    pub(crate) fn view_of(&self, rect: &Rect) -> View {
        let shift = self.shift();
        let [width, height] =
            [rect.width(), rect.height()].map(|cells| (float(&(cells >> shift)) + 2.0).min(MAX_RASTER_SIDE) as u32);
        View { origin: rect.min.clone(), shift, width, height }
    }

    /// Returns the view to request from an engine. It has a margin, so that a short pan needs no new raster.
    pub(crate) fn view(&self, grid: Topology) -> View {
        let visible = self.visible(48.0);
        self.view_of(&grid.clip(&visible).unwrap_or_else(|| Rect::sized(grid.corner(), 1, 1)))
    }

    /// Returns the left, top, right and bottom pixels that a rectangle covers, if the canvas starts at `corner`.
    fn pixels_of(&self, rect: &Rect, corner: Pixel) -> [u32; 4] {
        // On a hexagonal lattice, the bottom leans to the left.
        let margin = 3.0 + self.scale();
        let [left, top] = [
            self.pixel_of(&Point::new(rect.min.x.clone(), rect.end.y.clone()), [0.0; 2])[0],
            self.pixel_of(&rect.min, [0.0; 2])[1],
        ]
        .map(|edge| edge - margin);
        let [right, bottom] = [
            self.pixel_of(&Point::new(rect.end.x.clone(), rect.min.y.clone()), [0.0; 2])[0],
            self.pixel_of(&rect.end, [0.0; 2])[1],
        ]
        .map(|edge| edge + margin);
        let edges = [left, top, right, bottom];
        std::array::from_fn(|edge| (corner[edge % 2] + edges[edge].clamp(0.0, self.size[edge % 2])) as u32)
    }

    /// Where a raster lies, on a target in which the canvas starts at `corner`. Only `drawn` is coloured.
    pub(crate) fn placement(&self, view: &View, drawn: &Rect, corner: Pixel, grid: Topology) -> Placement {
        let texels = |cells: f64| (cells * (-f64::from(view.shift)).exp2()).clamp(-1e9, 1e9) as f32;
        let offset = &self.anchor - &view.origin;
        let place = self.place_of(corner.map(|pixels| -pixels));
        let start = &grid.corner() - &view.origin;
        let span = |first: &BigInt, side: u32| {
            if side == 0 { (-1e30, 1e30) } else { (texels(float(first)), texels(float(&(first + side)))) }
        };
        let ((left, right), (top, bottom)) = (span(&start.x, grid.width), span(&start.y, grid.height));
        // An engine may begin its texels a little before or after the grid, and none may be hidden.
        let [left, top, right, bottom] = [left.floor(), top.floor(), right.ceil(), bottom.ceil()];
        Placement {
            origin: [texels(float(&offset.x) + place[0]), texels(float(&offset.y) + place[1])],
            across: self.to_cells([1.0, 0.0]).map(texels),
            down: self.to_cells([0.0, 1.0]).map(texels),
            grid: [left, top, right, bottom],
            pixels: self.pixels_of(drawn, corner),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn far_camera(lattice: Lattice) -> Camera {
        Camera {
            anchor: Point::new(BigInt::from(-7) << 200, 1_u64 << 63),
            size: [801.0, 600.0],
            lattice,
            ..Camera::default()
        }
    }

    #[test]
    fn the_middle_of_a_cell_picks_that_cell_at_any_distance() {
        for camera in [Lattice::Square, Lattice::Hexagonal, Lattice::Triangular].map(far_camera) {
            for (dx, dy) in crate::geometry::Area::sized(-9, -9, 18, 18).points() {
                let cell = camera.anchor.offset(dx, dy);
                assert_eq!(camera.cell_at(camera.pixel_of(&cell, [0.5; 2])), cell);
            }
        }
    }

    #[test]
    fn zooming_keeps_the_cell_under_the_pointer() {
        let mut camera = far_camera(Lattice::Square);
        let pivot = [103.0, 517.0];
        let cell = camera.cell_at(pivot);
        for doublings in [2.5, -9.0, 6.5] {
            camera.animate_zoom_by(doublings, pivot);
            while camera.animate(0.016) {}
            assert_eq!(camera.cell_at(pivot), cell);
        }
    }

    #[test]
    fn a_flight_takes_several_frames_and_ends_at_its_target() {
        let grid = Rect::sized(Point::new(-8192, -8192), 16_384, 16_384);
        for mut camera in [far_camera(Lattice::Square), Camera::default().resized([800.0, 600.0])] {
            let mut target = camera.clone();
            target.fit(&grid, 20.0);
            camera.animate_to(|camera| camera.fit(&grid, 20.0));
            let frames = (0..).take_while(|_| camera.animate(0.016)).count();
            assert!(frames > 30 && (camera.scale() / target.scale() - 1.0).abs() < 1e-9);
            assert_eq!(camera.anchor, target.anchor);
        }
    }

    #[test]
    fn anything_can_be_fitted() {
        for bits in [0, 9, 70, 1000] {
            let mut camera = far_camera(Lattice::Square);
            let rect = Rect::sized(Point::new(5, -5), BigInt::from(1) << bits, 3);
            camera.fit(&rect, 20.0);
            let view = camera.view(Topology::PLANE);
            assert!(view.rect().covers(&rect) && view.width < 1000, "{bits}");
        }
    }
}
