// What a resource that holds nothing may offer instead. Each call throws `Unreachable` when its server fails.

export interface SearchResult {
  title: string;
  url: string;
  snippet: string;
}

export interface Position {
  latitude: number;
  longitude: number;
}

export interface RemoteTool {
  name: string;
  description: string;
  /** A JSON Schema of its arguments. */
  inputSchema: Record<string, unknown>;
}

export interface ToolResult {
  text: string;
  /** The server answered, and the text says what was wrong with the call. */
  isError: boolean;
}

export interface Capabilities {
  search(query: string, signal: AbortSignal): Promise<SearchResult[]>;
  /** Undefined where there is none, as at sea. */
  addressOf(position: Position, signal: AbortSignal): Promise<string | undefined>;
  tools(signal: AbortSignal): Promise<RemoteTool[]>;
  callTool(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<ToolResult>;
}
