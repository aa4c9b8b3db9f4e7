// Accessibility and keyboard handling for labs and figures, which Python cannot set.

const WIDGET_VIEW_MIME_TYPE = 'application/vnd.jupyter.widget-view+json';

export function attachToPanel(panel) {
  installAltTextRenderer(panel.content.rendermime);
  new MutationObserver(() => panel.node.querySelectorAll('.mlr-lab').forEach(addAccessibleNames))
    .observe(panel.node, {childList: true, subtree: true});
  panel.node.addEventListener('keydown', suppressLabShortcuts);
  panel.sessionContext.kernelChanged.connect(() => showSnapshots(panel), panel);
  panel.sessionContext.statusChanged.connect((_, status) => {
    if (['restarting', 'autorestarting', 'dead'].includes(status)) showSnapshots(panel);
  }, panel);
}

// JupyterLab ignores the alternative text in an image's metadata.
function installAltTextRenderer(rendermime) {
  const factory = rendermime.getFactory('image/png');
  const createRenderer = options => {
    const renderer = factory.createRenderer(options);
    const render = renderer.render.bind(renderer);
    renderer.render = async model => {
      await render(model);
      const alt = model.metadata['image/png']?.alt;
      if (alt) renderer.node.querySelector('img').alt = alt;
    };
    return renderer;
  };
  rendermime.addFactory(
    {...factory, mimeTypes: ['image/png'], createRenderer}, rendermime.getRank('image/png'));
}

// ipywidgets gives an image no alternative text and a slider no accessible name.
function addAccessibleNames(lab) {
  for (const image of lab.querySelectorAll('.mlr-lab-image[title]')) {
    image.alt = image.title;
    image.removeAttribute('title');
  }
  for (const handle of lab.querySelectorAll('.noUi-handle:not([aria-label])')) {
    handle.ariaLabel = handle.closest('.widget-slider').querySelector('label').textContent;
  }
  lab.querySelector('.mlr-lab-caption:not([role])')?.setAttribute('role', 'status');
}

// JupyterLab would handle Enter on a button, and the arrow keys in a dropdown, as its own shortcuts.
function suppressLabShortcuts(event) {
  const {target, key, shiftKey, ctrlKey, altKey, metaKey} = event;
  if (shiftKey || ctrlKey || altKey || metaKey) return;
  if (!target.matches('.mlr-lab :is(button, select, [type=checkbox])')) return;
  // In a presentation Space always advances, so Enter must also toggle a checkbox.
  const isSlideKey = key === ' ' && target.closest('.jp-Deck');
  if (isSlideKey || ['PageDown', 'PageUp', 'Escape'].includes(key)) return;
  event.stopPropagation();
  if (key === 'Enter' && target.type === 'checkbox') target.click();
}

// A lab's widget stops working when its kernel stops. Its snapshot says to run the cell again.
function showSnapshots(panel) {
  for (const {outputs} of panel.model?.cells ?? []) {
    for (let index = 0; index < (outputs?.length ?? 0); index++) {
      const output = outputs.get(index).toJSON();
      const {[WIDGET_VIEW_MIME_TYPE]: widgetView, ...data} = output.data ?? {};
      if (widgetView && output.metadata?.mlr_teach?.lab) {
        outputs.set(index, {...output, data});
      }
    }
  }
}
