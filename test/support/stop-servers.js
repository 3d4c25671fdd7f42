export default () => Reflect.get(globalThis, "stopServers")();
