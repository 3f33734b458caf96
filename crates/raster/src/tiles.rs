//! One pass over a picture, tile by tile, on all threads.

use std::sync::Mutex;

use rayon::prelude::*;
use stenope_core::FloatImage;
use stenope_core::simd::{LANES, Level, dispatch};
use stenope_shade::{Background, Finish, Shader};

use crate::bins::{Bins, Entry};
use crate::canvas::{Canvas, Output, Pixels};
use crate::effects::Effects;
use crate::grid::{Rect, STAMP, STAMPS_ACROSS, TILE};
use crate::paint;
use crate::sums::Sums;
use crate::view::View;
use crate::visibility::Visibility;

/// The memory that passes reuse.
pub(crate) struct Tiles {
    pub(crate) level: Level,
    bins: Bins,
    workers: Vec<Worker>,
}

/// One thread's memory, and the entries of the tile that it has.
#[derive(Default)]
pub(crate) struct Worker {
    pub(crate) entries: Vec<Entry>,
    pub(crate) visibility: Visibility,
    pub(crate) sums: Sums,
}

impl Tiles {
    pub(crate) fn new(level: Level) -> Self {
        Self { level, bins: Bins::default(), workers: Vec::new() }
    }

    /// Has `work` fill each tile of `pixels`, and tells whether it answered yes for any.
    pub(crate) fn each<'a, T: Copy + Send>(
        &mut self,
        view: &View,
        pixels: &'a mut [T],
        work: impl Fn(&mut Worker, Window<'a, T>) -> bool + Sync,
    ) -> bool {
        self.bins.fill(self.level, view);
        self.workers.resize_with(rayon::current_num_threads(), Worker::default);
        let windows = Mutex::new(Window::all(pixels, view.pixels));
        let next_window = || windows.lock().ok()?.next();
        let take_turns = |worker: &mut Worker| {
            std::iter::from_fn(next_window).fold(false, |any, window| {
                self.bins.in_drawing_order(window.tile, &mut worker.entries);
                any | work(worker, window)
            })
        };
        self.workers.par_iter_mut().with_max_len(1).map(take_turns).reduce(|| false, |a, b| a | b)
    }

    /// Draws the view in colour, and tells whether anything shows in it.
    pub(crate) fn paint<'a, T: Copy + Send + 'a>(
        &mut self,
        view: &View,
        shader: &Shader,
        effects: &Effects,
        output: &Output,
        pixels: &'a mut [T],
    ) -> bool
    where
        Pixels<'a>: From<Window<'a, T>>,
    {
        let level = self.level;
        self.each(view, pixels, |worker, window| {
            let mut canvas = Canvas::new(window.tile, window.into(), view, shader, output);
            worker.paint(level, view, shader, effects, &mut canvas);
            canvas.shows_something
        })
    }

    /// The same for a shader that leaves colours as light.
    pub(crate) fn paint_light(
        &mut self,
        view: &View,
        shader: &Shader,
        effects: &Effects,
        background: Background,
    ) -> (FloatImage, bool) {
        let mut frame = FloatImage::blank(view.pixels.max.map(|last| last as u32 + 1));
        let shows = self.paint(
            view,
            shader,
            effects,
            &Output::new(background, view.materials.look(), true),
            frame.pixels_mut(),
        );
        frame.pixels_mut().as_flattened_mut().iter_mut().for_each(|value| *value = Finish::unsqueeze(*value));
        (frame, shows)
    }
}

impl Worker {
    fn paint(&mut self, level: Level, view: &View, shader: &Shader, effects: &Effects, canvas: &mut Canvas) {
        if self.entries.is_empty() && canvas.clear() {
            return;
        }
        dispatch!(level, simd => {
            self.visibility.draw(simd, view, canvas.tile, &self.entries);
            paint::tile(simd, view, shader, effects, (&self.visibility, &mut self.sums), canvas, &());
        });
    }
}

/// The pixels of one tile, which no other thread can reach.
pub(crate) struct Window<'a, T> {
    /// Its place in the picture, which may cut it short.
    pub(crate) tile: Rect,
    rows: Vec<&'a mut [T]>,
}

impl<'a, T: Copy> Window<'a, T> {
    /// Every tile of a picture, row by row.
    fn all(pixels: &'a mut [T], whole: Rect) -> impl Iterator<Item = Self> {
        let (width, side) = (whole.max[0] as usize + 1, TILE as usize);
        pixels.chunks_mut(width * side).zip(0..).flat_map(move |(band, row)| {
            let mut rows: Vec<_> = band.chunks_mut(width).map(|row| row.chunks_mut(side)).collect();
            (0..width.div_ceil(side) as i32).map(move |column| {
                let mut pieces = Vec::with_capacity(side);
                pieces.extend(rows.iter_mut().filter_map(Iterator::next));
                Self { tile: Rect::tile([column, row]).intersect(whole), rows: pieces }
            })
        })
    }

    pub(crate) fn fill(&mut self, pixel: T) {
        self.rows.iter_mut().for_each(|row| row.fill(pixel));
    }

    #[inline(always)]
    pub(crate) fn store(&mut self, stamp: usize, pixels: &[T; LANES]) {
        const SIDE: usize = STAMP as usize;
        let (x, y) = (stamp % STAMPS_ACROSS * SIDE, stamp / STAMPS_ACROSS * SIDE);
        let pixels = pixels.as_chunks::<SIDE>().0;
        match self.rows[y..].first_chunk_mut::<SIDE>() {
            Some(rows) if x + SIDE <= rows[0].len() => {
                rows.iter_mut().zip(pixels).for_each(|(row, pixels)| row[x..x + SIDE].copy_from_slice(pixels));
            }
            // The picture ends within this stamp.
            _ => {
                for (row, pixels) in self.rows[y..].iter_mut().zip(pixels) {
                    row[x..].iter_mut().zip(pixels).for_each(|(to, from)| *to = *from);
                }
            }
        }
    }
}
