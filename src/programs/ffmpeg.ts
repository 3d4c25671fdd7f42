import { ExecaError } from "execa";
import which from "which";
import { type Output, run } from "./run.ts";

export interface Source {
  path: string;
  signal: AbortSignal;
}

/**
 * Containers that hold all of their own content. ffmpeg picks a format by the bytes, and some formats (HLS, DASH,
 * concat scripts, SDP) are lists of other files and addresses for it to open.
 */
const FORMATS = [
  "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,m4v,h264,hevc,ivf,dv,mxf,rm,wtv,ogg",
  "mp3,aac,loas,ac3,eac3,dts,flac,wav,w64,aiff,caf,au,voc,amr,qcp,dss,ape,wv,tta,mpc,mpc8,dsf,oma",
  "apng,bmp_pipe,ico,j2k_pipe,psd_pipe,jpegxl_pipe,pbm_pipe,pgm_pipe,ppm_pipe,pcx_pipe,exr_pipe",
].join();

/** The system's ffmpeg, or else the one that `ffmpeg-static` downloaded, if it was installed and could. */
async function program(): Promise<string> {
  const installed = await which("ffmpeg", { nothrow: true });
  if (installed) return installed;
  const packaged: { default?: unknown } = await import("ffmpeg-static").catch(() => ({}));
  return typeof packaged.default === "string" ? packaged.default : "ffmpeg";
}

/** Runs ffmpeg on one file. `reading` are the options of its input, and `writing` those of its output. */
export async function ffmpeg({ path, signal }: Source, writing: string[], reading: string[] = []): Promise<Output> {
  const confined = ["-protocol_whitelist", "file", "-format_whitelist", FORMATS];
  const args = ["-hide_banner", "-nostdin", "-nostats", "-y", ...confined, ...reading, "-i", `file:${path}`];
  try {
    return await run(await program(), [...args, ...writing], signal);
  } catch (error) {
    const { cause } = error as Error;
    if (!(cause instanceof ExecaError) || cause.exitCode === undefined) throw error;
    const stderr = String(cause.stderr);
    // Given no output, ffmpeg describes its input and then complains. That stands in for ffprobe, which may be absent.
    if (writing.length === 0 && /^Input #0/m.test(stderr)) return { stdout: "", stderr };
    throw new Error(reasonIn(stderr), { cause: error });
  }
}

function reasonIn(log: string): string {
  if (log.includes("Format not on whitelist")) {
    return "The file is a playlist, or in another format that is not read as a recording.";
  }
  if (/Decoder .*not found|no decoder found/.test(log)) return "The file uses a codec that ffmpeg cannot decode.";
  if (log.includes("No space left on device")) return "The disk is full.";
  return "The file is damaged, cut short or copy-protected: ffmpeg cannot decode it.";
}

/** Passes the first sound track through filters that measure it, and writes no file. */
export const measureSound = (source: Source, filters: string[]): Promise<Output> =>
  ffmpeg(source, ["-map", "0:a:0", "-af", filters.join(), "-f", "null", "-"]);

/** The filter that prints what an earlier one measured, for `measured` to read back. */
export const printing = (key: string): string => `ametadata=print:key=lavfi.${key}:file=-:direct=1`;

/** Each value that was printed for a key, with its moment in seconds. */
export function measured({ stdout }: Output, key: string): { at: number; value: number }[] {
  return [...stdout.matchAll(/pts_time:(\S+)\nlavfi\.(.+)=(.+)/g)]
    .filter(([, , name]) => name === key)
    .map(([, at, , value]) => ({ at: Number(at), value: value === "-inf" ? -Infinity : Number(value) }));
}
