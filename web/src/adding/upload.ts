import type { operations } from "#api";
import { OWN_PAGE, Refused, type Schemas } from "../api/client.ts";

type Uploaded = operations["upload"]["responses"][200 | 202]["content"]["application/json"];

/**
 * An upload replaces the file at its path, and scanners and phones give many files one name. So each drop has a folder
 * of its own, and a name that comes twice in a drop has another.
 */
export function pathsFor(files: (File & { path?: string })[]): [File, string][] {
  const folder = `uploads/${new Date().toISOString().replace(/[-:.Z]/g, "")}`;
  const uses = new Map<string, number>();
  return files.map((file) => {
    const path = (file.webkitRelativePath || file.path || file.name).replace(/^\.?\//, "");
    const use = (uses.get(path) ?? 0) + 1;
    uses.set(path, use);
    return [file, `${folder}${use > 1 ? `-${use}` : ""}/${path}`];
  });
}

/** By XMLHttpRequest, since fetch does not say how much it has sent. */
export function upload(file: File, path: string, signal: AbortSignal, onProgress: (share: number) => void) {
  const form = new FormData();
  form.set("path", path);
  form.set("file", file);
  const request = new XMLHttpRequest();
  const abort = () => request.abort();

  return new Promise<Uploaded>((resolve, reject) => {
    signal.addEventListener("abort", abort);
    request.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    request.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (request.status === 200 || request.status === 202) resolve(request.response as Uploaded);
      else reject(new Refused(request.status, request.response as Schemas["Error"] | null));
    };
    request.responseType = "json";
    request.open("POST", "/uploads");
    request.setRequestHeader(...OWN_PAGE);
    request.send(form);
  });
}

export function chooseFiles(onChosen: (files: File[]) => void, { folder = false } = {}): void {
  const input = Object.assign(document.createElement("input"), {
    type: "file",
    multiple: true,
    webkitdirectory: folder,
  });
  input.onchange = () => onChosen([...(input.files ?? [])]);
  input.click();
}
