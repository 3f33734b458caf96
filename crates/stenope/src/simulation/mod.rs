//! Solvers that a program can step, and their films.

mod bodies;
mod cloth;
mod particles;
mod rigid;

use serde::Serialize;
use stenope_core::Image;
use stenope_simulate::cloth::Cloth;
use stenope_simulate::particles::Swarm;
use stenope_simulate::rigid::World;

use crate::drawing::{Painter, Subject};
use crate::machine::in_pool;
use crate::options::Canvas;
use crate::{CanvasOptions, ClothOptions, Drawing, Error, ParticlesOptions, RigidOptions};

/// Something that moves, in steps of a fixed length. It draws nothing: [`Drawing::from`] films it from where it is.
///
/// ```
/// use stenope::{RigidOptions, Simulation, State};
///
/// let mut fall = Simulation::rigid(&RigidOptions::new().body(vec!["disc 400,500,10".into()]).gravity(100.0))?;
/// fall.run_to(1.0);
/// let State::Rigid { bodies, .. } = fall.state() else { unreachable!() };
/// assert!((bodies[0].position[1] - 450.0).abs() < 0.5);
/// # Ok::<(), stenope::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simulation {
    solver: Solver,
    steps: u64,
    canvas: CanvasOptions,
}

#[derive(Clone, Debug)]
enum Solver {
    Particles(Swarm, ParticlesOptions),
    Cloth(Cloth, ClothOptions),
    Rigid(World, RigidOptions),
}

/// A simulation at one moment, with y up and time in seconds. It serializes as `stenope sim --json` prints it.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum State {
    /// The particles that are alive.
    #[non_exhaustive]
    Particles {
        /// Since the start.
        time: f64,
        /// Each one's.
        positions: Vec<[f32; 2]>,
        /// Each one's.
        velocities: Vec<[f32; 2]>,
    },
    /// A cloth's points, row by row, in metres.
    #[non_exhaustive]
    Cloth {
        /// Since the start.
        time: f64,
        /// Points in a row, and rows.
        size: [u32; 2],
        /// Each one's.
        positions: Vec<[f32; 3]>,
        /// Each one's.
        velocities: Vec<[f32; 3]>,
        /// Those that never move.
        pins: Vec<u32>,
    },
    /// Rigid bodies.
    #[non_exhaustive]
    Rigid {
        /// Since the start.
        time: f64,
        /// The preset's, and then your own.
        bodies: Vec<Body>,
    },
}

/// A rigid body at one moment.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Body {
    /// Of its centre of mass.
    pub position: [f64; 2],
    /// Of its centre of mass.
    pub velocity: [f64; 2],
    /// How far it has turned counter-clockwise, in degrees.
    pub angle: f64,
    /// Degrees a second.
    pub spin: f64,
    /// `None` if it is fixed.
    pub mass: Option<f64>,
    /// A disc's, or that of the circle around a polygon.
    pub radius: f64,
    /// A polygon's, as it lies now. A disc has none.
    pub corners: Vec<[f64; 2]>,
}

impl Simulation {
    fn step_length(&self) -> f64 {
        match self.solver {
            Solver::Particles(..) => stenope_simulate::particles::STEP,
            Solver::Cloth(..) => stenope_simulate::cloth::STEP,
            Solver::Rigid(..) => stenope_simulate::rigid::STEP,
        }
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.steps as f64 / (1.0 / self.step_length()).round()
    }

    /// Goes on by 1/60 of a second, or by 1/240 for rigid bodies.
    pub fn step(&mut self) {
        match &mut self.solver {
            Solver::Particles(swarm, _) => {
                let step = |swarm: &mut Swarm| {
                    swarm.step();
                    Ok(())
                };
                in_pool(|| step(swarm)).expect("there were threads when it was made");
            }
            Solver::Cloth(cloth, _) => cloth.step(),
            Solver::Rigid(world, _) => world.step(),
        }
        self.steps += 1;
    }

    /// Goes on to the step that is nearest to a time, unless it is past that.
    pub fn run_to(&mut self, seconds: f64) {
        (self.steps..(seconds / self.step_length()).round() as u64).for_each(|_| self.step());
    }

    /// Where everything is now.
    pub fn state(&self) -> State {
        let time = self.time();
        match &self.solver {
            Solver::Particles(swarm, _) => {
                let living = swarm.particles.iter().filter(|particle| particle.is_alive());
                let (positions, velocities) = living.map(|it| (it.position.to_array(), it.velocity.to_array())).unzip();
                State::Particles { time, positions, velocities }
            }
            Solver::Cloth(cloth, _) => {
                let [positions, velocities] =
                    [&cloth.positions, &cloth.velocities].map(|all| all.iter().map(|it| it.to_array()).collect());
                State::Cloth { time, size: cloth.size, positions, velocities, pins: cloth.pins.clone() }
            }
            Solver::Rigid(world, options) => {
                State::Rigid { time, bodies: rigid::shown(world, options).iter().map(bodies::state).collect() }
            }
        }
    }
}

impl From<Simulation> for Drawing {
    fn from(simulation: Simulation) -> Self {
        let canvas = simulation.canvas.clone();
        Self::new(simulation, canvas)
    }
}

impl Subject for Simulation {
    fn painter(&self, canvas: Canvas) -> Result<Painter<'_>, Error> {
        /// Runs a copy of the solver, and draws that.
        fn filming<'a, T: Clone + 'a>(
            solver: &T,
            (step, length): (fn(&mut T), f64),
            draw: impl Fn(&T) -> Result<Image, Error> + 'a,
        ) -> Painter<'a> {
            let (mut solver, mut steps) = (solver.clone(), 0);
            Box::new(move |seconds| {
                let wanted = (seconds / length).round() as u64;
                (std::mem::replace(&mut steps, wanted)..wanted).for_each(|_| step(&mut solver));
                draw(&solver)
            })
        }
        let length = self.step_length();
        Ok(match &self.solver {
            Solver::Particles(swarm, options) => particles::painter(swarm.clone(), options, canvas),
            Solver::Cloth(cloth, options) => {
                filming(cloth, (Cloth::step, length), move |cloth| cloth::draw(cloth, options, canvas))
            }
            Solver::Rigid(world, options) => {
                filming(world, (World::step, length), move |world| Ok(rigid::draw(world, options, canvas)))
            }
        })
    }

    fn simulation(&self) -> Option<&Simulation> {
        Some(self)
    }
}
