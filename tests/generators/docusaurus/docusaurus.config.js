// A sub-path and no trailing slashes, which is how a project site on GitHub Pages is often built.
export default {
  title: 'Widget',
  url: 'https://widget.example',
  baseUrl: '/widget/',
  trailingSlash: false,
  future: {v4: true},
  onBrokenLinks: 'ignore',
  onBrokenAnchors: 'ignore',
  presets: [['classic', {blog: false, pages: false, docs: {routeBasePath: '/'}}]],
  plugins: [['@docusaurus/plugin-client-redirects', {redirects: [{from: '/welcome', to: '/manual/install'}]}]],
};
