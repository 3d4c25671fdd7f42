import { createTheme, type CSSVariablesResolver } from "@mantine/core";

const FONT = "'Inter Variable', system-ui, sans-serif";

export const theme = createTheme({
  primaryColor: "cyan",
  primaryShade: 9,
  fontFamily: FONT,
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  headings: {
    fontFamily: FONT,
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1.1rem" }, h3: { fontSize: "0.95rem" } },
  },
  components: {
    ActionIcon: { defaultProps: { variant: "subtle", color: "gray" } },
    Badge: { defaultProps: { variant: "light", tt: "none", fw: 550, lts: 0 } },
    Card: { defaultProps: { withBorder: true } },
    InputWrapper: { defaultProps: { inputWrapperOrder: ["label", "input", "description", "error"] } },
    Menu: { defaultProps: { shadow: "md", position: "bottom-end", withInitialFocusPlaceholder: false } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": "Close" } }, styles: { title: { fontWeight: 650 } } },
    Notification: { defaultProps: { withBorder: true, closeButtonProps: { "aria-label": "Dismiss" } } },
    NumberInput: { defaultProps: { hideControls: true } },
    Tooltip: { defaultProps: { openDelay: 300 } },
  },
});

const HOVERED = { "--mantine-color-cyan-filled-hover": "#095c6b", "--mantine-color-red-filled-hover": "#a61e1e" };

/** Mantine's own shades for these are too faint for small text under WCAG AA. */
export const variables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    ...HOVERED,
    "--mantine-color-dimmed": "#5f6770",
    "--mantine-color-placeholder": "#6c747c",
    "--mantine-color-error": "#c92a2a",
    "--mantine-color-cyan-light": "#dff4f7",
    "--mantine-color-cyan-light-color": "#095c6b",
    "--mantine-color-green-light-color": "#1e662d",
    "--mantine-color-red-light-color": "#a61e1e",
    "--mantine-color-yellow-light-color": "#7a4a00",
  },
  dark: {
    ...HOVERED,
    "--mantine-color-text": "#e3e3e3",
    "--mantine-color-gray-light": "#3b3b3b",
    "--mantine-color-dimmed": "#a6a6a6",
    "--mantine-color-placeholder": "#9c9c9c",
  },
});
