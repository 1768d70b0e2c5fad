// @grafana/ui imports this package's default export, which a bundler that follows Node.js takes to be the whole module.
export { Scrollbars as default } from '../../node_modules/react-custom-scrollbars-2';
