//! The ways to colour cells.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[cfg_attr(feature = "app", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Theme {
    /// Each cell's colour comes from its coordinates, on a dark background
    #[default]
    Coordinate,
    /// The exact values of the coordinate formula, on a light background
    CoordinateExact,
    /// A rainbow that changes slowly with the coordinates
    Smooth,
    /// Every live cell alike, which makes shapes easiest to read
    #[cfg_attr(feature = "app", value(alias = "one-color"))]
    OneColour,
    /// Newborn cells are yellow, and turn blue as they age
    Age,
    /// Dead cells fade out behind whatever moves
    Trails,
    /// The more often a place changes, the brighter it is
    Heat,
    /// Black on white, for projectors
    #[cfg_attr(feature = "app", value(alias = "high-contrast", alias = "plain"))]
    Contrast,
    /// Colours that stay apart with any kind of colour blindness
    #[cfg_attr(feature = "app", value(alias = "colourblind", alias = "colorblind", alias = "color-blind"))]
    ColourBlind,
}

impl Theme {
    pub(crate) fn title(self) -> &'static str {
        match self {
            Self::Coordinate => "Coordinate",
            Self::CoordinateExact => "Coordinate, exact",
            Self::Smooth => "Smooth",
            Self::OneColour => "One colour",
            Self::Age => "Age",
            Self::Trails => "Trails",
            Self::Heat => "Heat",
            Self::Contrast => "High contrast",
            Self::ColourBlind => "Colour-blind safe",
        }
    }

    /// Returns whether a colour depends on earlier generations.
    pub(crate) fn has_afterglow(self) -> bool {
        matches!(self, Self::Age | Self::Trails | Self::Heat)
    }
}
