// What a reader would find wrong with the open page, as a list of sentences.
(async () => {
  const faults = [], all = selector => [...document.querySelectorAll(selector)];
  const page = document.documentElement, box = element => element.getBoundingClientRect();

  if (page.scrollWidth > page.clientWidth) faults.push("the page scrolls sideways");
  for (const image of all("img:not([loading=lazy])")) {
    await image.decode().catch(() => faults.push(`${image.src} does not load`));
    if (box(image).width < 0.8 * image.naturalWidth) faults.push(`${image.src} has tiny text`);
  }
  for (const frame of all(".scroll")) {
    frame.scrollLeft = frame.scrollWidth;
    const first = box(frame.querySelector("td"));
    if (first.left < 0 || first.width > page.clientWidth / 2 && frame.scrollLeft)
      faults.push(`${frame.parentElement.id} does not keep its first column beside the others`);
  }
  for (const video of all("video")) {
    if (!video.canPlayType('video/mp4; codecs="avc1.64001f"')) continue;  // A build without H.264.
    await video.play().catch(() => faults.push(`${video.src} does not play`));
    video.pause();
  }
  scrollTo(0, page.scrollHeight);
  if (all("nav").some(nav => box(nav).top < 0)) faults.push("the navigation scrolls away");
  return faults;
})()
