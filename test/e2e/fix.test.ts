import { keys } from './keys.js';
import { reviewing } from './reviewing.js';
import { settingUp } from './setting-up.js';
import { useShopWindow } from './shop-window.js';
import { starting } from './starting.js';

describe('in a multi-root window, with a scripted model', function () {
  this.timeout(240_000);
  useShopWindow();
  describe('reviewing', reviewing);
  describe('keys', keys);
  describe('starting', starting);
  // Last, as it stops the model's server.
  describe('setting up', settingUp);
});
