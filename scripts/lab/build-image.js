// Builds the product's image in a process of its own, so that tests can start and end meanwhile.
import { buildProductImage } from "./product-image.js";

buildProductImage();
