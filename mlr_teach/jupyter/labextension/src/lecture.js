// Presents a lesson with jupyterlab-slideshow, which neither runs cells nor shows speaker notes.

const START_COMMAND = 'mlr-teach:lecture';
const LESSON_CLASS = 'mlr-lesson';

const getSlideType = cell => cell.model.getMetadata('slideshow')?.slide_type;
const isSlideStart = cell => ['slide', 'subslide'].includes(getSlideType(cell));

let notesWindow = null;
// `mlr-teach lecture` puts the lesson's URL in the page configuration.
let pendingLectureUrl = JSON.parse(document.getElementById('jupyter-config-data').textContent).mlrLecture;

export function addCommands(app) {
  app.commands.addCommand(START_COMMAND, {
    label: 'Start lecture',
    caption: 'Run every cell, then show the slides. Space advances, N opens the notes, Esc exits.',
    execute: () => startLecture(app, app.shell.currentWidget),
  });
  app.commands.addCommand('mlr-teach:notes', {
    label: 'Show speaker notes',
    execute() {
      notesWindow = window.open('', 'mlr-notes', 'width=640,height=480');
      showNotes(app.shell.currentWidget);
    },
  });
}

export async function attachToPanel(app, panel) {
  await panel.context.ready;
  const cells = panel.content.widgets;
  const usesCourse = cells.some(cell => cell.model.sharedModel.source.includes('mlr_teach'));
  if (!usesCourse || !cells.some(isSlideStart)) return;
  panel.addClass(LESSON_CLASS);
  panel.content.activeCellChanged.connect(() => showNotes(panel));
  // JupyterLab restores a presentation that was open at shutdown, but none of its cells have run.
  await Promise.all([app.restored, panel.revealed]);
  await app.commands.execute('deck:stop');
  if (pendingLectureUrl && decodeURIComponent(pendingLectureUrl).endsWith(`/tree/${panel.context.path}`)) {
    pendingLectureUrl = null;
    await panel.sessionContext.ready;
    await startLecture(app, panel);
  }
}

// Slides rely on skipped cells, so all cells run before the presentation.
async function startLecture(app, panel) {
  app.shell.activateById(panel.id);
  await app.commands.execute('notebook:run-all-cells');
  // A cell that failed stays in view.
  if (panel.node.querySelector('.jp-mod-active [data-mime-type$=".error"]')) return;
  panel.content.activeCellIndex = panel.content.widgets.findIndex(isSlideStart);
  panel.content.deselectAll();
  await app.commands.execute('deck:start');
}

function showNotes(panel) {
  if (!notesWindow || notesWindow.closed) return;
  const cells = panel.content.widgets;
  const activeIndex = panel.content.activeCellIndex;
  const startIndex = cells.findLastIndex((cell, index) => index <= activeIndex && isSlideStart(cell));
  const endIndex = cells.findIndex((cell, index) => index > activeIndex && isSlideStart(cell));
  const notes = cells.slice(Math.max(startIndex, 0), endIndex < 0 ? undefined : endIndex)
    .filter(cell => getSlideType(cell) === 'notes')
    .map(cell => cell.node.querySelector('.jp-RenderedMarkdown')?.cloneNode(true) ?? '');

  const {document: notesDocument} = notesWindow;
  notesDocument.title = 'Speaker notes';
  notesDocument.body.style = 'font: 22px/1.45 system-ui, sans-serif; margin: 1em';
  const heading = notesDocument.createElement('h3');
  const countSlides = cellRange => cellRange.filter(isSlideStart).length;
  heading.textContent = `Slide ${countSlides(cells.slice(0, activeIndex + 1))} of ${countSlides(cells)}`;
  notesDocument.body.replaceChildren(heading, ...(notes.length ? notes : ['No notes.']));
  // This window lacks MathJax's styles, but a browser can typeset the MathML that MathJax keeps.
  notesDocument.querySelectorAll('mjx-container').forEach(node => node.replaceWith(node.querySelector('math')));
}
