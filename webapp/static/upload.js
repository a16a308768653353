// Sends the chosen files a batch at a time, with one progress bar for all of them.
const form = document.querySelector("#upload");
const bar = form.querySelector("progress");
const status = form.querySelector("[role=status]");
const problem = form.querySelector("[role=alert]");
const button = form.querySelector("button");
const BATCH_FILES = 100;
const BATCH_BYTES = 64 * 2 ** 20;
let target = form.action; // after the first batch, the dataset that it created
let isSending = false;

const size = (files) => files.reduce((sum, file) => sum + file.size, 0);

function batches(files) {
  const result = [[]];
  for (const file of files) {
    const last = result.at(-1);
    const full = last.length === BATCH_FILES || size(last) + file.size > BATCH_BYTES;
    if (last.length && full) result.push([file]);
    else last.push(file);
  }
  return result;
}

function send(files, onProgress) {
  const body = new FormData(form);
  body.delete("files");
  files.forEach((file) => body.append("files", file));
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", target);
    request.setRequestHeader("Accept", "application/json");
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error("The connection broke, or a folder was dropped (put folders in a ZIP)."));
    request.onload = () =>
      request.response?.next
        ? resolve(request.response)
        : reject(new Error(request.response?.detail || `The server did not take the files (status ${request.status}). Reload the page and try again.`));
    request.send(body);
  });
}

addEventListener("beforeunload", (event) => isSending && event.preventDefault());

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const files = [...form.elements.files.files];
  button.disabled = isSending = true;
  problem.hidden = true;
  bar.hidden = false;
  let sent = 0;
  try {
    const huge = files.find((file) => file.size > Number(form.dataset.limit));
    if (huge) throw new Error(`${huge.name} is over the limit of ${form.dataset.limit / 2 ** 30} GB.`);
    let answer;
    for (const batch of batches(files)) {
      answer = await send(batch, (share) => {
        bar.value = (sent + share * size(batch)) / (size(files) || 1);
        status.textContent = `Uploading: ${Math.round(100 * bar.value)}%`;
      });
      sent += size(batch);
      target = answer.more;
    }
    isSending = false;
    location.assign(answer.next);
  } catch (error) {
    problem.textContent = error.message + (sent ? " The files that arrived are kept." : "");
    status.textContent = "";
    problem.hidden = false;
    bar.hidden = true;
  }
  button.disabled = isSending = false;
});
