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
    preset(&["HighLife"], "B36/S23", "Like Life, but a small pattern copies itself."),
    preset(&["Day & Night"], "B3678/S34678", "Live and dead regions behave exactly alike."),
    preset(&["Seeds"], "B2/S", "No cell survives, yet most patterns explode."),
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
    preset(&["Fredkin"], "B1357/S02468", "Copies appear, and the original stays."),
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
    preset(&["LifeSuper"], "LifeSuper", "Life with coloured trails and labels."),
    preset(&["LifeInvestigator"], "LifeInvestigator", "Life among fixed cells that act on it."),
    preset(&["Wolfram's Rule 30"], "W30", "One row after another: chaos from a single cell."),
    preset(&["Triangular Life"], "R1,C2,S3-5,B4,NL", "On triangles, each with twelve neighbours."),
    preset(&["Cyclic spirals"], "R3/T5/C8/NM", "Each colour eats the one before it, and noise winds into spirals."),
    preset(&["Cyclic 313"], "R1/T3/C3/NM", "Rock, paper, scissors between three colours."),
    preset(&["Critters"], "M15,14,13,3,11,5,6,1,7,9,10,2,12,4,8,0", "Small ships leave a cloud, and it all runs backwards too."),
    preset(&["Billiard-ball machine", "BBM"], "M0,8,4,3,2,5,9,7,1,6,10,11,12,13,14,15", "Balls bounce off mirrors and each other, and can compute."),
    preset(&["Sand with walls"], "M0,4,8,12,4,12,12,13,8,12,12,14,12,13,14,15Walls", "Grains fall, slide and pile up."),
    preset(&["Reversible Life"], "B3/S23SecondOrder", "A form of Life that also runs backwards."),
];

/// More names, as `name = spelling`.
const MORE: &str = include_str!("../../assets/rule-names.txt");

/// Presets whose names mean another rule in LifeViewer, with that rule.
const AMBIGUOUS: [(&str, &str); 3] =
    [("Bugs", "B3567/S15678"), ("Majority", "B45678/S5678"), ("Hex Life", "B2o3m56/S2-p4oH")];

pub(crate) fn more() -> impl Iterator<Item = (&'static str, &'static str)> {
    MORE.lines().filter(|line| !line.starts_with('#')).filter_map(|line| line.split_once(" = "))
}

/// Normalises a name for comparison. Trailing hyphens are kept, because `Conway--` and `Conway` are different rules.
fn normalised(name: &str) -> String {
    let words = name.trim_end_matches('-');
    let letters =
        words.replace('&', "and").chars().filter(|c| !c.is_whitespace() && !"'’-_".contains(*c)).collect::<String>();
    letters.to_lowercase() + &name[words.len()..]
}

/// Returns the listed name that `typed` stands for, and its spelling. Some names differ only in letter case or spaces,
/// so an exact match comes first, as in LifeViewer, and then one in another letter case.
fn entry(typed: &str) -> Option<(&'static str, &'static str)> {
    let presets = PRESETS.iter().flat_map(|preset| preset.names.iter().map(|&name| (name, preset.spelling)));
    let entries: Vec<_> = presets.chain(more()).collect();
    let first = |matches: &dyn Fn(&str) -> bool| entries.iter().copied().find(|(name, _)| matches(name));
    let typed = typed.trim();
    let normal = normalised(typed);
    first(&|name| name == typed)
        .or_else(|| first(&|name| name.eq_ignore_ascii_case(typed)))
        .or_else(|| first(&|name| normalised(name) == normal))
}

/// Returns the spelling of the rule with this name.
pub(super) fn spelling_of(name: &str) -> Option<&'static str> {
    entry(name).map(|(_, spelling)| spelling)
}

/// Returns a warning if a rule was given by a preset's name that means another rule in LifeViewer, or by a name that
/// differs from such a preset's only in its spaces.
pub(crate) fn ambiguity(typed: &str) -> Option<String> {
    let typed = typed.split(':').next()?;
    let normal = normalised(typed);
    let (name, other) = AMBIGUOUS.iter().find(|(name, _)| normalised(name) == normal)?;
    let (found, spelling) = entry(typed)?;
    if found == *name {
        return Some(format!("{name} is read as {spelling}. In LifeViewer, that name means {other}"));
    }
    Some(format!("{found} is read as {spelling}, as in LifeViewer. It is not {name}, which is {}", spelling_of(name)?))
}

/// The known name that is most like `typed`, if any is.
pub(super) fn nearest<'a>(typed: &str, files: &'a [String]) -> Option<&'a str> {
    /// The fraction of the letters that must match.
    const MIN_SIMILARITY: f64 = 0.6;
    let typed: String = normalised(typed).chars().take(64).collect();
    let presets = PRESETS.iter().flat_map(|preset| preset.names).copied();
    let known = more().map(|(name, _)| name).chain(files.iter().map(String::as_str)).chain(presets);
    let rated = known.map(|name| (strsim::normalized_damerau_levenshtein(&typed, &normalised(name)), name));
    rated
        .filter(|(similarity, _)| *similarity >= MIN_SIMILARITY)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, name)| name)
}

/// Recognises LifeViewer's notation and names for partitioned cellular automata, in lower case.
pub(super) fn is_partitioned(spelling: &str) -> bool {
    ["2pca4", "pca_"].iter().any(|start| spelling.starts_with(start)) || ["model_1", "model_2"].contains(&spelling)
}
