import type { Request } from "express";

export const bearerToken = (request: Request) => /^Bearer +(.+)$/i.exec(request.get("authorization") ?? "")?.[1];
