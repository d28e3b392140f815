//! Points on the canvas, and the viewport that maps them to the screen.

use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    pub const fn new(x: f64, y: f64) -> Self {
        Self { x, y }
    }

    pub fn length(self) -> f64 {
        self.x.hypot(self.y)
    }

    pub fn snapped(self) -> Self {
        let snap = |value: f64| (value / GRID).round() * GRID;
        Self::new(snap(self.x), snap(self.y))
    }
}

pub const GRID: f64 = 10.0;

impl Add for Point {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y)
    }
}

impl Sub for Point {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rect {
    pub min: Point,
    pub max: Point,
}

impl Rect {
    pub fn new(corner: Point, size: Point) -> Self {
        Self { min: corner, max: corner + size }
    }

    pub fn between(a: Point, b: Point) -> Self {
        Self { min: a, max: a }.union(Self { min: b, max: b })
    }

    pub fn size(self) -> Point {
        self.max - self.min
    }

    pub fn centre(self) -> Point {
        (self.min + self.max) * 0.5
    }

    pub fn union(self, other: Self) -> Self {
        Self {
            min: Point::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y)),
            max: Point::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    pub fn grown(self, margin: f64) -> Self {
        let margin = Point::new(margin, margin);
        Self { min: self.min - margin, max: self.max + margin }
    }

    pub fn contains(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// As an SVG path.
    pub fn outline(self) -> String {
        format!("M{:.1} {:.1}H{:.1}V{:.1}H{0:.1}z", self.min.x, self.min.y, self.max.x, self.max.y)
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.min.x < other.max.x && other.min.x < self.max.x && self.min.y < other.max.y && other.min.y < self.max.y
    }
}

/// A point of the canvas shows at `point * zoom + offset`, in pixels from the frame's corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub offset: Point,
    pub zoom: f64,
}

const MARGIN: f64 = 24.0;
const MIN_ZOOM: f64 = 0.05;
const MAX_ZOOM: f64 = 2.0;

impl Default for Viewport {
    fn default() -> Self {
        Self { offset: Point::new(MARGIN, MARGIN), zoom: 1.0 }
    }
}

impl Viewport {
    pub fn to_canvas(self, screen: Point) -> Point {
        (screen - self.offset) * self.zoom.recip()
    }

    pub fn to_screen(self, canvas: Point) -> Point {
        canvas * self.zoom + self.offset
    }

    /// Zooms so that what is under `anchor` stays there.
    pub fn zoomed(self, factor: f64, anchor: Point) -> Self {
        let zoom = (self.zoom * factor).clamp(MIN_ZOOM, MAX_ZOOM);
        Self { offset: anchor - self.to_canvas(anchor) * zoom, zoom }
    }

    /// The part of the canvas that a frame shows.
    pub fn view(self, frame: Point) -> Rect {
        Rect::between(self.to_canvas(Point::default()), self.to_canvas(frame))
    }

    pub fn centred(self, on: Point, frame: Point) -> Self {
        Self { offset: frame * 0.5 - on * self.zoom, ..self }
    }

    /// Centres `content` in a frame, as large as the margins allow.
    pub fn filling(content: Rect, frame: Point, margin: Point) -> Self {
        let (size, room) = (content.size(), frame - margin * 2.0);
        Self { zoom: (room.x / size.x).min(room.y / size.y), ..Self::default() }.centred(content.centre(), frame)
    }

    /// Centres `content` in a frame, at no more than its natural size.
    pub fn fitting(content: Rect, frame: Point) -> Self {
        let filling = Self::filling(content, frame, Point::new(MARGIN, MARGIN));
        Self { zoom: filling.zoom.clamp(MIN_ZOOM, 1.0), ..filling }.centred(content.centre(), frame)
    }

    /// Pans no further than it takes to bring `content` into the frame.
    pub fn showing(self, content: Rect, frame: Point) -> Self {
        let (min, max) = (self.to_screen(content.min), self.to_screen(content.max));
        let shift = |min: f64, max: f64, frame: f64| match (min < 0.0, max > frame) {
            (true, _) => MARGIN - min,
            (false, true) => frame - MARGIN - max,
            (false, false) => 0.0,
        };
        Self { offset: self.offset + Point::new(shift(min.x, max.x, frame.x), shift(min.y, max.y, frame.y)), ..self }
    }
}

/// The SVG path of a wire that leaves `from` and enters `to`, both heading right.
pub fn wire_path(from: Point, to: Point) -> String {
    const STUB: f64 = 30.0;
    let Point { x, y } = from;
    let middle = (from + to) * 0.5;
    if to.x > x - STUB {
        let pull = (middle.x - x).max(STUB);
        return format!("M{x} {y}C{} {y} {} {} {} {}", x + pull, to.x - pull, to.y, to.x, to.y);
    }
    // A wire that runs backwards turns twice, and passes between the two rows.
    let (right, left, between) = (x + STUB, to.x - STUB, middle.y);
    format!(
        "M{x} {y}C{right} {y} {right} {between} {x} {between}H{end}C{left} {between} {left} {level} {end} {level}",
        end = to.x,
        level = to.y
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const FRAME: Point = Point::new(800.0, 400.0);

    #[test]
    fn zoom_keeps_the_point_under_the_pointer() {
        let (before, anchor) = (Viewport::default(), Point::new(300.0, 120.0));
        assert!((before.zoomed(0.5, anchor).to_canvas(anchor) - before.to_canvas(anchor)).length() < 1e-9);
    }

    #[test]
    fn fitting_shows_everything() {
        let content = Rect::new(Point::new(-900.0, 500.0), Point::new(3000.0, 300.0));
        let fitted = Viewport::fitting(content, FRAME);
        assert_eq!(fitted.showing(content, FRAME), fitted);
        assert!(fitted.zoom < 0.3);
    }

    #[test]
    fn showing_pans_only_along_the_axis_that_needs_it() {
        let shown = Viewport::default().showing(Rect::new(Point::new(900.0, 50.0), Point::new(100.0, 50.0)), FRAME);
        assert_eq!(shown.offset, Point::new(FRAME.x - MARGIN - 1000.0, MARGIN));
    }
}
