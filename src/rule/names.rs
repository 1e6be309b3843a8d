//! Well-known rules by name.

pub(crate) struct Preset {
    /// The usual name first, then others that mean the same.
    pub names: &'static [&'static str],
    pub spelling: &'static str,
    pub about: &'static str,
}

const fn preset(names: &'static [&'static str], spelling: &'static str, about: &'static str) -> Preset {
    Preset { names, spelling, about }
}

#[rustfmt::skip]
pub(crate) const PRESETS: &[Preset] = &[
    preset(&["Life", "Conway", "Conway's Life", "Game of Life", "Conway's Game of Life"], "B3/S23", "Conway's original: gliders, guns and computers."),
    preset(&["HighLife"], "B36/S23", "Close to Life, with a small pattern that copies itself."),
    preset(&["Day & Night"], "B3678/S34678", "Live and dead regions behave exactly alike."),
    preset(&["Seeds"], "B2/S", "No cell survives, yet nearly everything explodes."),
    preset(&["Life without Death", "Inkspot", "Flakes"], "B3/S012345678", "Cells never die; ladders shoot out of the blot."),
    preset(&["Morley", "Move"], "B368/S245", "Settles fast, and is rich in slow spaceships."),
    preset(&["2x2"], "B36/S125", "Patterns of 2x2 blocks stay made of blocks."),
    preset(&["Maze"], "B3/S12345", "Grows into corridors."),
    preset(&["Mazectric"], "B3/S1234", "A maze with longer, straighter corridors."),
    preset(&["Coral"], "B3/S45678", "Creeps outward in a porous crust."),
    preset(&["Diamoeba"], "B35678/S5678", "Large diamonds with restless edges."),
    preset(&["Amoeba"], "B357/S1358", "Churning blobs that barely hold their size."),
    preset(&["Anneal", "Twisted Majority"], "B4678/S35678", "Regions smooth out like oil in water."),
    preset(&["Replicator"], "B1357/S1357", "Every pattern turns into copies of itself."),
    preset(&["Fredkin"], "B1357/S02468", "A parity rule: copies appear, and the original stays."),
    preset(&["34 Life", "3-4 Life"], "B34/S34", "Small oscillators, and soups that explode."),
    preset(&["DryLife"], "B37/S23", "Like Life, but large soups keep growing."),
    preset(&["Pedestrian Life"], "B38/S23", "Like Life, with a natural oblique spaceship."),
    preset(&["Long Life"], "B345/S5", "Oscillators with very long periods."),
    preset(&["Coagulations"], "B378/S235678", "Spreads and sets into a stable mass."),
    preset(&["Walled Cities"], "B45678/S2345", "Busy towns inside fixed walls."),
    preset(&["Serviettes", "Persian Rug"], "B234/S", "Symmetric seeds unfold into lace."),
    preset(&["Live Free or Die"], "B2/S0", "Only lone cells survive."),
    preset(&["AntiLife"], "B0123478/S01234678", "Life with live and dead exchanged."),
    preset(&["Just Friends"], "B2-a/S12", "Birth needs two neighbours that do not touch."),
    preset(&["tlife"], "B3/S2-i34q", "A Life variant with a common T-shaped spaceship."),
    preset(&["Hex Life", "Hexagonal Life"], "B2/S34H", "Life's cousin on a honeycomb."),
    preset(&["Brian's Brain"], "/2/3", "Cells fire, then rest: a storm of spaceships."),
    preset(&["Star Wars"], "345/2/4", "Fortresses that fire streams of sparks."),
    preset(&["Frogs"], "12/34/3", "Hopping shapes with short tails."),
    preset(&["Fireworks"], "2/13/21", "Bursts with long, fading trails."),
    preset(&["Lava"], "12345/45678/8", "Slow flows that cool at the rim."),
    preset(&["Bloomerang"], "234/34678/24", "Curling waves that fold back on themselves."),
    preset(&["Bosco's Rule", "Bosco", "Bugs"], "R5,C0,M1,S34..58,B34..45,NM", "Range 5: round gliders that swim like microbes."),
    preset(&["Majority"], "R4,C0,M1,S41..81,B41..81,NM", "Range 4: each cell follows the crowd."),
    preset(&["Waffle"], "R7,C0,M1,S100..200,B75..170,NM", "Range 7: grows a regular lattice."),
    preset(&["Globe"], "R8,C0,M0,S163..223,B74..252,NM", "Range 8: a slowly swelling planet."),
    preset(&["LifeHistory"], "LifeHistory", "Life that marks every cell that has ever lived."),
    preset(&["Reversible Life"], "B3/S23SecondOrder", "Remembers one generation back, so it also runs in reverse."),
];

fn folded(name: &str) -> String {
    name.replace('&', "and").chars().filter(|c| !" '’-_".contains(*c)).collect::<String>().to_lowercase()
}

/// The spelling of a rule with this name, in any letter case.
pub(crate) fn lookup(name: &str) -> Option<&'static str> {
    let name = folded(name);
    let named = PRESETS.iter().find(|preset| preset.names.iter().any(|known| folded(known) == name));
    named.map(|preset| preset.spelling)
}

/// Names the family of a lower-case rule that other programs run and we do not.
pub(crate) fn unsupported_family(law: &str) -> Option<&'static str> {
    let numbered = |prefix| law.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_digit()));
    match law {
        _ if numbered("w") => Some("one-dimensional Wolfram rules"),
        _ if numbered("m") || law.starts_with("ms,d") => Some("Margolus block rules"),
        _ if law.ends_with("super") => Some("Super rules"),
        _ if law.ends_with("investigator") => Some("Investigator rules"),
        _ if law.contains('|') => Some("alternating rules"),
        "jvn29" | "nobili32" | "hutton32" => Some("von Neumann's constructor rules"),
        _ => None,
    }
}
