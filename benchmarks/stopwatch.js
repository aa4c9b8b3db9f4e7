// Runs in the page. Times the next `event` on `target` until the browser reports, through Element
// Timing, that a new image in `selector` is painted. Null if the kernel sends no new image.
([target, event, selector]) => {
  const {kernel} = panel.sessionContext.session;
  const getImage = () => document.querySelector(`${selector} img`);
  const sleep = seconds => new Promise(resolve => setTimeout(resolve, 1000 * seconds));
  let startTime, bytes = 0;
  getImage()?.scrollIntoView({block: 'nearest'});
  target.focus({preventScroll: true});
  target.addEventListener(event, ({timeStamp}) => { startTime = timeStamp }, {once: true, capture: true});

  // One action may send several messages, as when a dropdown changes the options of the next.
  const pendingMessageIds = new Set();
  let handleMessage;
  const idle = new Promise(resolve => {
    handleMessage = (_, {direction, msg: {header, parent_header: parent, content, buffers}}) => {
      if (direction === 'send' && header.msg_type === 'comm_msg') pendingMessageIds.add(header.msg_id);
      if (!pendingMessageIds.has(parent.msg_id)) return;
      // A lab sends its image as a buffer, and an Output widget's arrives as display data.
      const sentBytes = content.data?.method === 'update' ? buffers?.[0]?.byteLength : content.data?.['image/png']?.length;
      bytes ||= sentBytes ?? 0;
      if (content.execution_state === 'idle') pendingMessageIds.delete(parent.msg_id);
      if (!pendingMessageIds.size) resolve();
    };
    kernel.anyMessage.connect(handleMessage);
  });

  // `interact` makes a new element for each image.
  const markImage = () => getImage()?.setAttribute('elementtiming', selector);
  const mutationObserver = new MutationObserver(markImage);
  mutationObserver.observe(document.querySelector(selector), {subtree: true, childList: true, attributeFilter: ['src']});
  let paintObserver;
  const painted = new Promise(resolve => {
    paintObserver = new PerformanceObserver(entries => {
      const entry = entries.getEntries().find(({name, identifier, loadTime}) =>
        name === 'image-paint' && identifier === selector && loadTime > startTime);
      if (entry) resolve({ms: entry.renderTime - startTime, loaded: entry.loadTime - startTime, width: entry.naturalWidth});
    });
    paintObserver.observe({type: 'element'});
  });

  window.measurement = Promise.race([idle, sleep(30)]).then(async () => {
    // A lab may hide the image that it sent, and then it is never painted.
    const measurement = bytes && await Promise.race([painted, sleep(10)]);
    while (pendingMessageIds.size) await sleep(0.01);
    kernel.anyMessage.disconnect(handleMessage);
    mutationObserver.disconnect();
    paintObserver.disconnect();
    return measurement ? {...measurement, bytes} : null;
  });
}
