// The course's JupyterLab extension. It is served as written, with no build step, so this file
// gives JupyterLab the `init` and `get` that a bundler would otherwise generate.
{
  const scriptUrl = document.currentScript.src;
  const resolveUrl = name => new URL(name, scriptUrl).href;

  const activate = async app => {
    const style = {rel: 'stylesheet', href: resolveUrl('style.css')};
    document.head.append(Object.assign(document.createElement('link'), style));
    const [labs, lecture] = await Promise.all([import(resolveUrl('labs.js')), import(resolveUrl('lecture.js'))]);
    lecture.addCommands(app);
    app.docRegistry.addWidgetExtension('Notebook', {
      createNew(panel) {
        labs.attachToPanel(panel);
        lecture.attachToPanel(app, panel);
      },
    });
  };

  (window._JUPYTERLAB ??= {})['mlr-teach'] = {
    init() {},
    get: async () => () => ({
      __esModule: true,
      default: {id: 'mlr-teach:plugin', autoStart: true, activate},
    }),
  };
}
