//! `[materials]`, and the materials that objects have of their own.

use stenope_core::features::{Anisotropy, Clearcoat, DiffuseTransmission, Iridescence, Sheen, Specular, Volume};
use stenope_core::glam::{Affine2, DVec2, Vec3};
use stenope_core::{AlphaMode, Color, Material, Mesh, Texture};

use super::entry::Entry;
use super::{Builder, Fault, check, grown};

impl<'a> Builder<'a> {
    /// The index of the material that an entry names or holds, for a mesh.
    pub(super) fn material(&mut self, given: Option<Entry<'a>>, mesh: Option<&Mesh>) -> Result<usize, Fault> {
        let (name, all) = (given.map_or("", Entry::text), self.root.get("materials"));
        let table = match given {
            Some(given) if given.value().is_str() => Some(all.and_then(|all| all.get(name)).ok_or_else(|| {
                let names = Vec::from_iter(all.into_iter().flat_map(Entry::pairs).map(|(key, _)| key.into_inner()));
                given.fault(format_args!("there is no material {name:?}{}", check::advice(name, names.into_iter())))
            })?),
            own => own,
        };
        // Only the rasterizer must be told how thick glass is.
        let is_glass = table.is_some_and(|table| table.get("transmission").is_some());
        let thickness =
            mesh.filter(|_| is_glass).map_or(1.5, |mesh| 0.75 * (mesh.bounds().max - mesh.bounds().min).min_element());
        let key = (table.map_or(0, |table| std::ptr::from_ref(table.0) as usize), thickness.to_bits());
        if let Some(&index) = self.materials.get(&key) {
            return Ok(index);
        }
        let material = table.map_or(Ok(Material::default()), |table| self.read_material(table, thickness))?;
        self.data.materials.push(Material { name: name.into(), ..material });
        Ok(*self.materials.entry(key).or_insert(self.data.materials.len() - 1))
    }

    fn read_material(&mut self, table: Entry, thickness: f32) -> Result<Material, Fault> {
        let number = |key: &str| table.get(key).map(|value| value.number() as f32);
        let amount = |key: &str| number(key).filter(|&amount| amount > 0.0);
        let (transmission, alpha) = (amount("transmission"), number("alpha").unwrap_or(1.0));
        let (base_color, texture) = (table.get("color").map(Entry::color), self.texture(table, "texture")?);
        let has_holes =
            texture.as_ref().is_some_and(|texture| texture.image.pixels().iter().any(|texel| texel[3] < u8::MAX));
        let glow = table.light("emission").or(number("emission_strength").map(|_| Vec3::ONE)).unwrap_or_default();
        let is_solid = transmission.is_some() && table.is_true("thin") != Some(true);
        if let Some(idle) =
            ["absorption_color", "dispersion"].iter().find_map(|key| table.get(key)).filter(|_| !is_solid)
        {
            return Err(idle.fault("this applies only to solid glass: give transmission = 1, and no thin"));
        }
        Ok(Material {
            base_color: base_color.or(transmission.map(|_| Color::Linear(Vec3::ONE))),
            base_color_map: texture,
            normal_map: self.texture(table, "normal_map")?,
            alpha,
            alpha_mode: if alpha < 1.0 || has_holes { AlphaMode::Blend } else { AlphaMode::Opaque },
            metallic: number("metallic"),
            roughness: number("roughness").or(transmission.map(|_| 0.0)),
            emissive: Color::Linear(glow * number("emission_strength").unwrap_or(1.0)),
            unlit: table.is_true("unlit") == Some(true),
            ior: number("ior"),
            specular: number("specular")
                .map(|strength| Specular { strength: strength.into(), color: Vec3::ONE.into() }),
            transmission: transmission.map(Into::into),
            volume: is_solid.then(|| Volume {
                thickness: thickness.into(),
                attenuation_color: table.light("absorption_color").unwrap_or(Vec3::ONE),
                attenuation_distance: number("absorption_distance").unwrap_or(1.0),
            }),
            dispersion: amount("dispersion"),
            clearcoat: amount("clearcoat").map(|strength| Clearcoat {
                strength: strength.into(),
                roughness: number("clearcoat_roughness").unwrap_or(0.0).into(),
                normal_map: None,
                normal_scale: 1.0,
            }),
            sheen: table
                .light("sheen")
                .map(|color| Sheen { color: color.into(), roughness: number("sheen_roughness").unwrap_or(0.5).into() }),
            iridescence: amount("iridescence").map(|strength| Iridescence {
                strength: strength.into(),
                ior: 1.3,
                thickness: [number("iridescence_thickness").unwrap_or(400.0); 2],
                thickness_map: None,
            }),
            anisotropy: amount("anisotropy").map(|strength| Anisotropy { strength: strength.into(), rotation: 0.0 }),
            diffuse_transmission: amount("translucency").map(|strength| DiffuseTransmission {
                strength: strength.into(),
                color: table.light("color").unwrap_or(Vec3::ONE).into(),
            }),
            ..Material::default()
        })
    }

    fn texture(&mut self, material: Entry, key: &str) -> Result<Option<Texture>, Fault> {
        let Some(file) = material.get(key) else { return Ok(None) };
        let name = if file.value().is_table() { format!("\0{}", file.0.span().start) } else { file.text().into() };
        if file.value().is_table() && !self.images.contains_key(&name) {
            let image = grown::texture(file)?;
            self.spend(size_of_val(image.pixels()));
            self.images.insert(name.clone(), image.into());
        } else if !self.images.contains_key(&name) {
            let (bytes, path) = self.read(file)?;
            let (image, warnings) =
                stenope_import::read_texture(&bytes, self.limits).map_err(|error| file.failure(error))?;
            self.warn_of(&path, &warnings);
            self.spend(size_of_val(image.pixels()));
            self.images.insert(name.clone(), image.into());
        }
        let transform =
            Affine2::from_scale(DVec2::from(material.get("repeat").map_or([1.0; 2], Entry::numbers)).as_vec2());
        Ok(Some(Texture { transform, ..Texture::new(self.images[&name].clone()) }))
    }
}
