/** The variables that put xixo's own stores, and with them its staged files, in one of rclone's buckets. */
export const storesIn = ({ settings }) =>
  Object.fromEntries(Object.entries(settings).map(([name, value]) => [`XIXO_STORES_${name.toUpperCase()}`, value]));
