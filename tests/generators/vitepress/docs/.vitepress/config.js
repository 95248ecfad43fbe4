export default {
  title: 'Widget',
  base: '/widget/',
  cleanUrls: true,
  ignoreDeadLinks: true,
  sitemap: {hostname: 'https://widget.example/widget/'},
};
