//! Fonts, colours and spacing, in dark and light.

use crate::editor::settings::Appearance;
use crate::render::palette::Colour;
use egui::{
    Color32, Context, CornerRadius, FontData, FontDefinitions, FontFamily, FontId, Stroke, Style, TextStyle, Theme,
    ThemePreference, vec2,
};

/// The colour of outlines on the canvas, which is the same in every theme.
pub(super) const MARKER: Color32 = Color32::from_rgb(0x4c, 0x9f, 0xff);

pub(super) const LANE: Color32 = Color32::from_rgb(0x2f, 0xb8, 0x8f);
pub(super) const ROTOR: Color32 = Color32::from_rgb(0xf0, 0x8a, 0x1c);
pub(super) const STATOR: Color32 = Color32::from_rgb(0x3d, 0x7e, 0xd8);

pub(super) fn colour([red, green, blue]: Colour) -> Color32 {
    Color32::from_rgb(red, green, blue)
}

pub(super) fn install(context: &Context) {
    let mut fonts = FontDefinitions::default();
    let icons = FontData::from_static(lucide_icons::LUCIDE_FONT_BYTES)
        .tweak(egui::FontTweak { y_offset_factor: 0.12, ..Default::default() });
    fonts.font_data.insert("icons".into(), icons.into());
    // The icon font comes second, so that no other font's private glyphs are used in place of icons.
    fonts.families.entry(FontFamily::Proportional).or_default().insert(1, "icons".into());
    context.set_fonts(fonts);
    for theme in [Theme::Dark, Theme::Light] {
        context.style_mut_of(theme, |style| set_style(style, theme));
    }
}

pub(super) fn apply(context: &Context, appearance: Appearance) {
    context.set_theme(match appearance {
        Appearance::System => ThemePreference::System,
        Appearance::Dark => ThemePreference::Dark,
        Appearance::Light => ThemePreference::Light,
    });
}

fn set_style(style: &mut Style, theme: Theme) {
    let pick = |dark: u32, light: u32| {
        let [_, red, green, blue] = if theme == Theme::Dark { dark } else { light }.to_be_bytes();
        Color32::from_rgb(red, green, blue)
    };
    for (text, size) in
        [(TextStyle::Small, 13.0), (TextStyle::Body, 14.0), (TextStyle::Button, 14.0), (TextStyle::Heading, 18.0)]
    {
        style.text_styles.insert(text, FontId::proportional(size));
    }
    style.text_styles.insert(TextStyle::Monospace, FontId::monospace(13.0));
    style.interaction.selectable_labels = false;
    style.interaction.tooltip_delay = 0.35;
    let spacing = &mut style.spacing;
    spacing.item_spacing = vec2(6.0, 6.0);
    spacing.button_padding = vec2(8.0, 3.0);
    spacing.interact_size = vec2(28.0, 26.0);
    spacing.slider_rail_height = 5.0;
    spacing.icon_width = 16.0;
    spacing.combo_height = 420.0;
    spacing.scroll.dormant_handle_opacity = 0.45;
    spacing.window_margin = 14.into();

    let visuals = &mut style.visuals;
    let text = pick(0xd9_dd_e8, 0x1c_20_2a);
    let strong = pick(0xff_ff_ff, 0);
    let line = pick(0x2e_33_42, 0xd0_d4_de);
    visuals.panel_fill = pick(0x19_1c_26, 0xf3_f4_f8);
    visuals.window_fill = pick(0x20_24_30, 0xff_ff_ff);
    visuals.extreme_bg_color = pick(0x10_12_19, 0xe4_e7_ee);
    visuals.faint_bg_color = pick(0x21_25_31, 0xe9_eb_f1);
    visuals.weak_text_color = Some(pick(0x9f_a7_ba, 0x3f_45_55));
    visuals.selection.bg_fill = pick(0x2f_5f_c4, 0x2f_66_d6);
    visuals.selection.stroke = Stroke::new(1.0, Color32::WHITE);
    visuals.hyperlink_color = pick(0x7a_b4_ff, 0x1a_56_c4);
    visuals.error_fg_color = pick(0xff_8c_8c, 0xb8_1f_1f);
    visuals.window_stroke = Stroke::new(1.0, line);
    visuals.slider_trailing_fill = true;
    visuals.window_corner_radius = CornerRadius::same(10);
    visuals.menu_corner_radius = CornerRadius::same(8);
    // egui makes dark text on a light background thinner, and its font is thin already.
    visuals.text_options = egui::Visuals::dark().text_options;
    visuals.handle_shape = egui::style::HandleShape::Circle;
    // A blinking cursor would keep a paused window drawing.
    visuals.text_cursor.blink = false;
    let widgets = &mut visuals.widgets;
    for (widget, fill, ink, border) in [
        (&mut widgets.noninteractive, visuals.panel_fill, text, line),
        (&mut widgets.inactive, pick(0x2d_32_42, 0xdf_e2_ea), text, Color32::TRANSPARENT),
        (&mut widgets.hovered, pick(0x3b_42_57, 0xd0_d6_e4), strong, Color32::TRANSPARENT),
        (&mut widgets.open, pick(0x3b_42_57, 0xd0_d6_e4), strong, Color32::TRANSPARENT),
        (&mut widgets.active, pick(0x46_50_6b, 0xc0_c9_de), strong, MARKER),
    ] {
        widget.bg_fill = fill;
        widget.weak_bg_fill = fill;
        widget.expansion = 0.0;
        widget.fg_stroke = Stroke::new(1.2, ink);
        widget.bg_stroke = Stroke::new(1.0, border);
        widget.corner_radius = CornerRadius::same(6);
    }
}
