import './design/tokens.css';
import './design/base.css';
import './design/controls.css';
import './design/tables.css';
import './shell.css';
import { render } from 'preact';
import { Gate } from './gate.tsx';

render(<Gate />, document.body);
