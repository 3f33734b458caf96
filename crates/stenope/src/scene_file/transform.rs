//! An object's list of transforms.

use stenope_core::glam::{DAffine3, DMat3, DMat4, DVec3};

use super::Fault;
use super::entry::Entry;

pub(super) fn of(object: Entry) -> Result<DAffine3, Fault> {
    let mut steps = object.list("transform").flat_map(Entry::pairs);
    steps.try_fold(DAffine3::IDENTITY, |before, (name, value)| Ok(step(name.get_ref(), value)? * before))
}

fn step(name: &str, value: Entry) -> Result<DAffine3, Fault> {
    Ok(match name {
        "translate" => DAffine3::from_translation(value.vector()),
        "scale" => DAffine3::from_scale(value.vector()),
        "rotate" => match value.get("axis") {
            Some(axis) => DAffine3::from_axis_angle(direction(axis)?, value.number_or("degrees", 0.0).to_radians()),
            None => {
                let [x, y, z] = value.numbers().map(f64::to_radians);
                DAffine3::from_rotation_z(z) * DAffine3::from_rotation_y(y) * DAffine3::from_rotation_x(x)
            }
        },
        "mirror" => {
            let named = ["x", "y", "z"].iter().position(|&axis| axis == value.text());
            let normal = named.map_or_else(|| direction(value), |axis| Ok(DVec3::AXES[axis]))?;
            DAffine3::from_mat3(DMat3::from_cols_array_2d(&DVec3::AXES.map(|axis| axis.reflect(normal).into())))
        }
        "shear" => {
            let factor =
                |to: char, from: char| value.number_or(&format!("{to}{from}"), f64::from(u8::from(to == from)));
            DAffine3::from_mat3(DMat3::from_cols_array_2d(
                &['x', 'y', 'z'].map(|from| ['x', 'y', 'z'].map(|to| factor(to, from))),
            ))
        }
        _ => {
            let mut rows = DMat4::IDENTITY.to_cols_array_2d();
            rows.iter_mut().zip(value.items()).for_each(|(row, given)| *row = given.numbers());
            if rows[3] != [0.0, 0.0, 0.0, 1.0] {
                return Err(value.fault("the last row must be 0, 0, 0, 1; a translation goes in the last column"));
            }
            DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose())
        }
    })
}

pub(super) fn direction(entry: Entry) -> Result<DVec3, Fault> {
    entry.vector().try_normalize().ok_or_else(|| entry.fault("a direction must not be zero"))
}
